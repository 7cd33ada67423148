//! Names under which a case can be saved: inside the cases folder, found again as they are, valid on every system.

use anyhow::{Result, ensure};

use super::layout::plain;
use crate::base::text;

const LONGEST_PART: usize = 200;
const FORBIDDEN: &str = r#"/\<>:"|?*"#;

pub fn validate(name: &str) -> Result<()> {
    let safe = safe_name(name);
    ensure!(
        name == safe,
        "`{}` cannot name a case; try `{safe}`",
        text::escape(name)
    );
    Ok(())
}

/// The nearest valid name.
pub fn safe_name(name: &str) -> String {
    let parts: Vec<String> = name
        .split(['/', '\\'])
        .map(|part| part.trim_matches(['.', ' ']))
        .filter(|part| !part.is_empty())
        .map(safe_part)
        .collect();
    let name = parts.join("/");
    match plain::role(format!("{name}.in").as_ref()) {
        None => "case".into(),
        Some(role) if role.case == name => name,
        // A last folder called `in` or `out` is no part of a name.
        Some(role) => safe_name(&role.case),
    }
}

/// One file name that is valid on every system.
pub fn safe_part(part: &str) -> String {
    let safe = part.replace(|c: char| c.is_control() || FORBIDDEN.contains(c), "_");
    let safe = &safe[..safe.floor_char_boundary(LONGEST_PART)];
    let safe = safe.trim_end_matches(['.', ' ']);
    if is_reserved(safe) {
        return safe_part(&format!("_{safe}"));
    }
    safe.into()
}

/// Windows keeps these for devices, whatever their extension, and macOS litters archives with the last.
fn is_reserved(part: &str) -> bool {
    let stem = part.split('.').next().unwrap_or_default().to_ascii_uppercase();
    let is_port = matches!(
        stem.as_bytes(),
        [b'C', b'O', b'M', b'1'..=b'9'] | [b'L', b'P', b'T', b'1'..=b'9']
    );
    is_port || ["CON", "PRN", "AUX", "NUL", "__MACOSX"].contains(&stem.as_str())
}

#[cfg(test)]
mod tests {
    use std::path::{Component, PathBuf};

    use proptest::prelude::*;

    use super::*;
    use crate::base::files;
    use crate::base::testing::{seeded, text_of};

    #[rustfmt::skip]
    const PIECES: &[&[u8]] = &[b"a", b"in", b"nul", b".", b"..", b"/", b"\\", b"C:", b" ", b"\n", b"\0", "骑".as_bytes()];

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_safe_name_stays_inside_and_is_found_again(name in text_of(PIECES, 8)) {
            let name = safe_name(str::from_utf8(&name).unwrap());
            let file = PathBuf::from(format!("{name}.in"));
            prop_assert!(validate(&name).is_ok());
            prop_assert!(file.components().all(|part| matches!(part, Component::Normal(it) if !files::is_hidden(it.as_ref()))));
            prop_assert_eq!(plain::role(&file).unwrap().case, name);
        }
    }
}
