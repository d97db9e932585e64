//! Small made-up models, effects and binary assets that name other files.

/// A glTF file with an image for each URI.
pub fn gltf(uris: &[&str]) -> String {
    let images: Vec<_> = uris.iter().map(|uri| format!("    {{ \"uri\": \"{uri}\" }}")).collect();
    format!("{{\n  \"asset\": {{ \"version\": \"2.0\" }},\n  \"images\": [\n{}\n  ]\n}}\n", images.join(",\n"))
}

/// The same as [`gltf`], in the binary container.
pub fn glb(uris: &[&str]) -> Vec<u8> {
    let mut json = gltf(uris).into_bytes();
    json.resize(json.len().next_multiple_of(4), b' ');
    [b"glTF", &number(2)[..], &number(20 + json.len()), &number(json.len()), b"JSON", &json].concat()
}

/// An ASCII FBX file with one texture, whose image it holds itself if `content` is some Base64.
pub fn ascii_fbx(relative: &str, content: Option<&str>) -> String {
    let absolute = format!("D:\\art\\{}", relative.rsplit(['/', '\\']).next().unwrap_or(relative));
    let content = content.map_or(String::new(), |content| format!("\t\tContent: ,\n \"{content}\"\n"));
    format!(
        "; FBX 7.5.0 project file\nFBXHeaderExtension:  {{\n\tFBXVersion: 7500\n}}\nObjects:  {{\n\
         \tVideo: 10, \"Video::file1\", \"Clip\" {{\n\t\tType: \"Clip\"\n\t\tProperties70:  {{\n\
         \t\t\tP: \"Path\", \"KString\", \"XRefUrl\", \"\", \"{absolute}\"\n\t\t}}\n\
         \t\tFilename: \"{absolute}\"\n\t\tRelativeFilename: \"{relative}\"\n{content}\t}}\n\
         \tTexture: 20, \"Texture::file1\", \"\" {{\n\t\tType: \"TextureVideoClip\"\n\
         \t\tFileName: \"{absolute}\"\n\t\tRelativeFilename: \"{relative}\"\n\t}}\n}}\n\
         Connections:  {{\n\tC: \"OO\",10,20\n}}\n"
    )
}

/// An Effekseer effect whose `INFO` chunk has the layout of `version`; 0 is the one that states none.
pub fn effect(version: usize, paths: &[&str]) -> Vec<u8> {
    let mut info = if version == 0 { Vec::new() } else { number(version).to_vec() };
    let empty_lists = match version {
        0 => 4,
        1..1600 => 5,
        1600..1700 => 6,
        _ => 0,
    };
    info.extend(vec![0; 4 * empty_lists]);
    info.extend(number(paths.len()));
    for path in paths {
        if version >= 1700 {
            info.extend([number(1), number(1)].concat());
        }
        info.extend(number(path.encode_utf16().count() + 1));
        info.extend(path.encode_utf16().chain([0]).flat_map(u16::to_le_bytes));
    }
    [b"EFKE", &number(0)[..], b"INFO", &number(info.len()), &info, b"BIN_", &number(4), b"SKFE"].concat()
}

/// A file in Unity's binary serialisation, without objects, that lists these [`guid`](crate::yaml::guid)s.
pub fn unity_binary(guids: &[u32]) -> Vec<u8> {
    let mut tables = [&b"2019.4.1f1\0"[..], &number(0), &[1], &[0; 12], &number(guids.len())].concat();
    for &guid in guids {
        let guid = u128::from_str_radix(&crate::yaml::guid(guid), 16).expect("a GUID is hex");
        tables.extend([&[0][..], &guid.to_be_bytes().map(|byte| byte.rotate_left(4)), &number(2), &[0]].concat());
    }
    let header = [tables.len(), 20 + tables.len(), 21, 20 + tables.len(), 0].map(|it| (it as u32).to_be_bytes());
    [header.as_flattened(), &tables].concat()
}

fn number(value: usize) -> [u8; 4] {
    (value as u32).to_le_bytes()
}
