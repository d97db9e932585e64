//! A field as a script declares it, and how its values are spelt in files and for people.

/// What a script says of one of its fields.
#[derive(Clone, PartialEq, Debug)]
pub struct Declared {
    /// Its name in the code.
    pub name: String,
    /// The type of the value, as the code spells it.
    pub type_name: String,
    /// What the value is, or each of its items.
    pub holds: Holds,
    /// Whether the value is a whole list.
    pub is_list: bool,
    /// The least and most that the Inspector offers. One may be infinite.
    pub range: Option<[f64; 2]>,
    /// The script and the line.
    pub place: (String, u32),
}

/// The sorts of values that a script's field can have.
#[derive(Clone, PartialEq, Debug)]
pub enum Holds {
    /// 0 or 1.
    Switch,
    /// A whole number.
    Integer(Integer),
    /// Any number.
    Real,
    /// Any text.
    Text,
    /// The number of one of these members; for flags, of any of them together.
    Enum {
        /// Its underlying type.
        number: Integer,
        /// Each name with its value.
        members: Vec<(String, i64)>,
        /// Whether it has `[Flags]`.
        is_flags: bool,
    },
    /// One of these texts.
    Choice(Vec<String>),
    /// A reference to one of Unity's objects.
    Reference,
    /// Anything else.
    Other,
}

/// A type of whole numbers.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Integer {
    /// From 1 to 8.
    pub bytes: u8,
    /// Whether it can be negative.
    pub is_signed: bool,
}

impl Integer {
    fn range(self) -> std::ops::RangeInclusive<i128> {
        let bits = 8 * u32::from(self.bytes);
        if self.is_signed { -(1 << (bits - 1))..=(1 << (bits - 1)) - 1 } else { 0..=(1 << bits) - 1 }
    }

    /// The number that has these low bits.
    fn wrap(self, number: i128) -> i128 {
        let (range, size) = (self.range(), 1 << (8 * u32::from(self.bytes)));
        (number - range.start()).rem_euclid(size) + range.start()
    }
}

impl Holds {
    fn integer(&self) -> Option<Integer> {
        match *self {
            Self::Switch => Some(Integer { bytes: 1, is_signed: false }),
            Self::Integer(number) | Self::Enum { number, .. } => Some(number),
            _ => None,
        }
    }

    /// The name of a stored number, if it has one.
    pub fn readable(&self, stored: &str) -> Option<String> {
        self.name(stored.parse().ok()?)
    }

    fn name(&self, value: i128) -> Option<String> {
        let Self::Enum { number, members, is_flags } = self else {
            return (*self == Self::Switch && (0..=1).contains(&value)).then(|| (value == 1).to_string());
        };
        let members = members.iter().map(|(name, own)| (name.as_str(), number.wrap((*own).into())));
        if let Some((name, _)) = members.clone().find(|(_, own)| *own == number.wrap(value)) {
            return Some(name.into());
        }
        let (value, all) = (number.wrap(value), (1 << (8 * u32::from(number.bytes))) - 1);
        let single = members.map(|(name, own)| (name, own & all)).filter(|(_, own)| own.count_ones() == 1);
        let (set, unset): (Vec<_>, Vec<_>) = single.partition(|(_, own)| value & own != 0);
        let listed = |bits: &[(&str, i128)]| bits.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(" | ");
        match value {
            _ if !is_flags => None,
            0 => Some("Nothing".into()),
            -1 => Some("Everything".into()),
            _ if set.iter().fold(0, |all, (_, bit)| all | bit) != value & all => None,
            _ if set.len() > 16 && !unset.is_empty() => Some(format!("all but {}", listed(&unset))),
            _ => Some(listed(&set)),
        }
    }

    /// How a file spells one typed value, or else what it takes. Any text does for a sort that has no rule.
    fn read(&self, typed: &str) -> Result<String, String> {
        let number = |integer: Integer| typed.parse().ok().filter(|number| integer.range().contains(number));
        match self {
            Self::Switch => match typed.to_ascii_lowercase().as_str() {
                "true" | "1" => Ok("1".into()),
                "false" | "0" => Ok("0".into()),
                _ => Err("true or false".into()),
            },
            Self::Integer(integer) => {
                let (least, most) = integer.range().into_inner();
                number(*integer).map(|it| it.to_string()).ok_or(format!("a whole number from {least} to {most}"))
            }
            Self::Enum { number: integer, members, is_flags } => {
                let value = |name: &str| {
                    let name = name.trim().rsplit('.').next()?;
                    let exact = members.iter().find(|(own, _)| own == name);
                    Some(exact.or_else(|| members.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)))?.1)
                };
                let named = match is_flags {
                    true if value(typed).is_none() && typed == "Nothing" => Some(0),
                    true if value(typed).is_none() && typed == "Everything" => Some(-1),
                    true => typed.split(['|', ',']).try_fold(0, |all, name| Some(all | value(name)?)),
                    false => value(typed),
                };
                let names: Vec<_> = members.iter().map(|(name, _)| name.as_str()).collect();
                let wanted = format!("{} of {}", if *is_flags { "any" } else { "one" }, names.join(", "));
                named.map(|it| integer.wrap(it.into())).or(number(*integer)).map(|it| it.to_string()).ok_or(wanted)
            }
            Self::Choice(options) if !options.iter().any(|it| it == typed) => {
                Err(format!("one of {}", options.join(", ")))
            }
            _ => Ok(typed.into()),
        }
    }
}

impl Declared {
    /// For a list that Unity writes as one run of hex digits, the digits of each item.
    pub fn hex_width(&self) -> Option<usize> {
        self.holds.integer().filter(|_| self.is_list).map(|integer| 2 * usize::from(integer.bytes))
    }

    /// The items of such a list.
    pub fn hex_items(&self, hex: &str) -> Option<Vec<i128>> {
        let (width, integer) = (self.hex_width()?, self.holds.integer()?);
        let item = |digits: &[u8]| {
            let digits = str::from_utf8(digits).ok().filter(|it| it.bytes().all(|digit| digit.is_ascii_hexdigit()))?;
            Some(integer.wrap((u64::from_str_radix(digits, 16).ok()?.swap_bytes() >> (64 - 4 * width)).into()))
        };
        hex.len().is_multiple_of(width).then(|| hex.as_bytes().chunks(width).map(item).collect())?
    }

    /// The run of digits for these items.
    pub fn hex(&self, items: &[i128]) -> Option<String> {
        let width = self.hex_width()?;
        Some(items.iter().map(|&item| format!("{:016x}", (item as u64).swap_bytes())[..width].to_owned()).collect())
    }

    /// A stored text as the Inspector shows it, where that is otherwise: `true`, `Fast`, or `[3, 7]`.
    pub fn readable(&self, stored: &str) -> Option<String> {
        if !self.is_list {
            return self.holds.readable(stored);
        }
        let items = self.hex_items(stored)?.into_iter().map(|it| self.holds.name(it).unwrap_or_else(|| it.to_string()));
        Some(format!("[{}]", items.collect::<Vec<_>>().join(", ")))
    }

    /// How a file spells a typed switch, whole number, member of an enum or list of those; or else what it takes.
    pub fn read(&self, typed: &str) -> Result<String, String> {
        let Some(width) = self.hex_width() else { return self.holds.read(typed) };
        let Some(list) = typed.trim().strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) else {
            let wanted = format!("a list such as [1, 2], or {width} hex digits for each item");
            let fit = |items: &Vec<i128>| items.iter().all(|item| self.holds.read(&item.to_string()).is_ok());
            return self.hex_items(typed).filter(fit).and_then(|items| self.hex(&items)).ok_or(wanted);
        };
        let item = |typed: &str| self.holds.read(typed.trim()).map(|number| number.parse().unwrap_or_default());
        let items: Vec<_> = list.split(',').filter(|_| !list.trim().is_empty()).map(item).collect::<Result<_, _>>()?;
        Ok(self.hex(&items).unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn field(holds: Holds, is_list: bool) -> Declared {
        Declared {
            name: "field".into(),
            type_name: String::new(),
            holds,
            is_list,
            range: None,
            place: Default::default(),
        }
    }

    #[test]
    fn a_hex_array_has_the_width_of_its_type() {
        let list = |bytes, is_signed| field(Holds::Integer(Integer { bytes, is_signed }), true);
        assert_eq!(list(1, false).readable("0300ff00").unwrap(), "[3, 0, 255, 0]");
        assert_eq!(list(2, true).readable("0300ffff").unwrap(), "[3, -1]");
        assert_eq!(list(8, true).read("[-2]").unwrap(), "feffffffffffffff");
        assert_eq!(list(4, true).readable("030000"), None);
        assert!(list(1, false).read("[256]").is_err());
    }

    #[test]
    fn flags_are_named_together() {
        let members = [("Fire", 1), ("Ice", 2), ("Top", 1 << 31)].map(|(name, value)| (name.into(), value)).into();
        let flags =
            field(Holds::Enum { number: Integer { bytes: 4, is_signed: true }, members, is_flags: true }, false);
        assert_eq!(flags.readable("3").unwrap(), "Fire | Ice");
        assert_eq!((flags.readable("7"), flags.readable("-2147483648")), (None, Some("Top".into())));
        assert_eq!(flags.read("ice|Element.Fire").unwrap(), "3");
        assert_eq!(flags.read("Wind").unwrap_err(), "any of Fire, Ice, Top");
    }
}
