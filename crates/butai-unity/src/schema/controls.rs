//! How the Inspector shows a field. `controls.txt` is the table for Unity's classes; a script's code decides for its own.

use std::sync::LazyLock;

use super::{Holds, Input, Meaning, Schema, UnityClass, engine_enum, infer, is_at, keys};

/// The widget for a field, where that follows from more than its value.
#[derive(Clone, PartialEq, Debug)]
pub enum Control {
    /// None.
    Hidden,
    /// A check box.
    Switch,
    /// A number within these ends, which may be infinite.
    Number {
        /// Whether it can have no fraction.
        is_whole: bool,
        /// The least and the most.
        range: [f64; 2],
    },
    /// A text, even where it looks like a number.
    Text,
    /// An enum, a layer, a mask or a choice of texts.
    Named(Holds),
    /// A reference to an object of this class.
    Takes(String),
}

struct Row {
    classes: Vec<&'static str>,
    paths: Vec<String>,
    control: Vec<&'static str>,
}

static TABLE: LazyLock<Vec<Row>> = LazyLock::new(|| {
    let row = |line: &'static str| {
        let [classes, paths, control] = line.split('\t').collect::<Vec<_>>()[..] else { return None };
        let paths = paths.split(' ').map(|path| path.replace('+', " ")).collect();
        Some(Row { classes: classes.split(' ').collect(), paths, control: control.split(' ').collect() })
    };
    include_str!("controls.txt").lines().filter_map(row).collect()
});

fn rows_of(type_name: &str) -> impl Iterator<Item = &'static Row> {
    let known = UnityClass::named(type_name);
    let covers = move |class: &&str| ["*", type_name].contains(class) || known.is_some_and(|own| own.is_a(class));
    TABLE.iter().filter(move |row| row.classes.iter().any(covers))
}

/// The keys of the fields that people look for in a class, in their order, if its others are better folded away.
pub fn main_fields(type_name: &str) -> Option<&'static [String]> {
    rows_of(type_name).find(|row| row.control == ["main"]).map(|row| &row.paths[..])
}

impl Schema<'_> {
    /// The control for the field at `path`, or for each of its items. `type_name` is that of the script, if the object
    /// has one, and `layers` are the names of the project's.
    pub fn control(self, type_name: &str, path: &str, layers: &[String]) -> Option<Control> {
        const ANY: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];
        if self.is_derived(path) || self.is_bookkeeping(path) || self.meaning(path) == Some(Meaning::Version) {
            return Some(Control::Hidden);
        }
        if let Some(declared) = self.declared(path).filter(|it| it.holds != Holds::Other) {
            let range = declared.range.unwrap_or(ANY);
            return Some(match declared.holds {
                Holds::Switch => Control::Switch,
                Holds::Integer(_) => Control::Number { is_whole: true, range },
                Holds::Real => Control::Number { is_whole: false, range },
                Holds::Text => Control::Text,
                Holds::Reference => Control::Takes(declared.type_name.trim_end_matches("[]").into()),
                named => Control::Named(named),
            });
        }
        let is_listed = |row: &&Row| row.control != ["main"] && row.paths.iter().any(|it| is_at(it, keys(path)));
        let end = |text: &str| text.parse().unwrap_or_default();
        Some(match (rows_of(type_name).find(is_listed).map(|row| &row.control[..]), self.input(path)) {
            (Some(["hidden"]), _) => Control::Hidden,
            (Some(["switch"]), _) | (_, Some(Input::Switch)) => Control::Switch,
            (Some(["range", least]), _) => Control::Number { is_whole: false, range: [end(least), ANY[1]] },
            (Some(["range", least, most]), _) => Control::Number { is_whole: false, range: [end(least), end(most)] },
            (Some(&["takes", class]), _) | (_, Some(Input::Object(class))) => Control::Takes(class.into()),
            (_, Some(Input::Text)) => Control::Text,
            _ => Control::Named(engine_enum(type_name, path, || layers)?),
        })
    }

    /// Whether a field that is 0 or 1, and has no [`control`](Self::control), is a switch by its name. It is a guess.
    pub fn may_be_switch(path: &str) -> bool {
        keys(path).next().is_some_and(infer::names_switch)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schema::defaults::Defaults;

    #[test]
    fn a_field_has_the_control_of_its_class() {
        let control = |class, path| Schema::of(class).control(class, path, &[]);
        assert_eq!(control("MeshCollider", "m_Convex"), Some(Control::Switch));
        assert_eq!(control("Camera", "field of view"), Some(Control::Number { is_whole: false, range: [1.0, 179.0] }));
        assert_eq!(control("BoxCollider", "m_Material"), Some(Control::Takes("PhysicMaterial".into())));
        assert_eq!(control("MeshRenderer", "m_Materials[2]"), Some(Control::Takes("Material".into())));
        assert_eq!(control("Transform", "m_LocalEulerAnglesHint"), Some(Control::Hidden));
        assert!(matches!(control("Light", "m_Type"), Some(Control::Named(_))));
        assert_eq!(control("Door", "m_Convex"), None);
        assert_eq!(main_fields("RectTransform").unwrap()[0], "m_AnchoredPosition");
    }

    #[test]
    fn the_table_agrees_with_what_the_editor_writes() {
        for row in TABLE.iter() {
            let is_class = |name: &&str| *name == "*" || UnityClass::named(name).is_some();
            assert!(row.classes.iter().all(is_class), "{:?}", row.classes);
            assert!(row.control[0] != "takes" || is_class(&row.control[1]), "{:?}", row.control);
        }
        for class in Defaults::components() {
            for (key, value) in class.fields([6000, 0]).entries() {
                let fits = match (Schema::of(class.name).control(class.name, key, &[]), value) {
                    (Some(Control::Switch), crate::edit::Value::Text(text)) => text == "0" || text == "1",
                    (Some(Control::Number { range: [least, most], .. }), crate::edit::Value::Text(text)) => {
                        text.parse().is_ok_and(|number| (least..=most).contains(&number))
                    }
                    (Some(Control::Switch | Control::Number { .. }), _) => false,
                    _ => true,
                };
                assert!(fits, "{}.{key}", class.name);
            }
        }
    }
}
