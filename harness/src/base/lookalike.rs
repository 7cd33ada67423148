//! The characters that come with text from a web page, and that a program does not expect to read.

/// Characters that look like a plain one, or like nothing.
pub struct Disguise {
    pub name: &'static str,
    pub characters: &'static [char],
    plain: &'static str,
}

pub const DISGUISES: [Disguise; 7] = [
    Disguise {
        name: "no-break space",
        characters: &['\u{a0}', '\u{2007}', '\u{202f}'],
        plain: " ",
    },
    Disguise {
        name: "wide or thin space",
        characters: &[
            '\u{2000}', '\u{2001}', '\u{2002}', '\u{2003}', '\u{2004}', '\u{2005}', '\u{2006}', '\u{2008}', '\u{2009}',
            '\u{200a}', '\u{205f}', '\u{3000}',
        ],
        plain: " ",
    },
    Disguise {
        name: "minus sign",
        characters: &['\u{2212}', '\u{fe63}', '\u{ff0d}'],
        plain: "-",
    },
    Disguise {
        name: "dash character",
        characters: &['\u{2010}', '\u{2011}', '\u{2012}', '\u{2013}'],
        plain: "-",
    },
    Disguise {
        name: "invisible character",
        characters: &['\u{ad}', '\u{200b}', '\u{200e}', '\u{200f}', '\u{2060}', '\u{feff}'],
        plain: "",
    },
    Disguise {
        name: "line separator",
        characters: &['\u{85}', '\u{2028}', '\u{2029}'],
        plain: "\n",
    },
    Disguise {
        name: "asterisk operator",
        characters: &['\u{2217}'],
        plain: "*",
    },
];

/// Such as "no-break space"; None for an honest character.
pub fn name_of(character: char) -> Option<&'static str> {
    let disguise = DISGUISES.iter().find(|it| it.characters.contains(&character))?;
    Some(disguise.name)
}

/// The text as a judge's file would hold it.
pub fn plain(text: &str) -> String {
    let mut plain = text.to_owned();
    for disguise in &DISGUISES {
        plain = plain.replace(disguise.characters, disguise.plain);
    }
    plain
}
