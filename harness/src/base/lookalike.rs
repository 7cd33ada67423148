//! Unicode characters that look like ASCII, or like nothing. They come with text that is copied from a web page.

pub struct Lookalike {
    pub name: &'static str,
    characters: &'static str,
    ascii: &'static str,
}

#[rustfmt::skip]
pub const LOOKALIKES: [Lookalike; 7] = [
    Lookalike { name: "no-break space", ascii: " ", characters: "\u{a0}\u{2007}\u{202f}" },
    Lookalike { name: "minus sign", ascii: "-", characters: "\u{2212}\u{fe63}\u{ff0d}" },
    Lookalike { name: "dash character", ascii: "-", characters: "\u{2010}\u{2011}\u{2012}\u{2013}" },
    Lookalike { name: "invisible character", ascii: "", characters: "\u{ad}\u{200b}\u{200e}\u{200f}\u{2060}\u{feff}" },
    Lookalike { name: "line separator", ascii: "\n", characters: "\u{85}\u{2028}\u{2029}" },
    Lookalike { name: "asterisk operator", ascii: "*", characters: "\u{2217}" },
    Lookalike {
        name: "wide or thin space",
        ascii: " ",
        characters: "\u{2000}\u{2001}\u{2002}\u{2003}\u{2004}\u{2005}\u{2006}\u{2008}\u{2009}\u{200a}\u{205f}\u{3000}",
    },
];

impl Lookalike {
    pub fn matches(&self, character: char) -> bool {
        !character.is_ascii() && self.characters.contains(character)
    }
}

/// Returns a name such as "no-break space", or None for an ordinary character.
pub fn name_of(character: char) -> Option<&'static str> {
    let lookalike = LOOKALIKES.iter().find(|lookalike| lookalike.matches(character))?;
    Some(lookalike.name)
}

/// Replaces each lookalike with the ASCII that it stands for.
pub fn replace_all(text: &str) -> String {
    let mut text = text.to_owned();
    for lookalike in &LOOKALIKES {
        text = text.replace(|character| lookalike.matches(character), lookalike.ascii);
    }
    text
}
