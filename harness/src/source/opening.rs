//! Cuts a C++ source in two after its headers, so that the first part can be precompiled.

use std::path::Path;

use super::Syntax;
use super::c::{directive, header_name};
use super::lexer::{Kind, Token, significant};
use crate::base::{Edited, files};

/// Each part has its lines where they were, and means the same in any folder.
pub struct Halves {
    /// Without comments, so that sources from one template have the same.
    pub opening: Vec<u8>,
    pub rest: Vec<u8>,
}

/// `code` is that of the file at `path`. None if it does not start with headers, or cannot leave its folder.
pub fn cut(code: &[u8], path: &Path) -> Option<Halves> {
    let code = with_full_paths(code, path)?;
    let tokens = significant(&code, Syntax::C);
    let lines = tokens.split(|token| token.kind == Kind::Newline);
    let lines: Vec<&[Token]> = lines.filter(|line| !line.is_empty()).collect();

    let mut opening = Vec::new();
    let mut end = 0;
    for line in &lines[..length_of_opening(&lines)?] {
        let start = line.first()?.start;
        let gap = &code[end..start];
        let indentation = gap.iter().rev().take_while(|byte| b" \t".contains(byte)).count();
        end = line.last()?.end();
        opening.extend(line_ends(gap));
        opening.extend(&code[start - indentation..end]);
    }
    opening.push(b'\n');
    let rest = [&line_ends(&code[..end]), &code[end..]].concat();
    Some(Halves { opening, rest })
}

/// In lines: up to the last `#include` before any code, and the end of the conditions around that.
fn length_of_opening(lines: &[&[Token]]) -> Option<usize> {
    let mut length = None;
    let mut depth = 0;
    let mut has_new_header = false;
    for (index, line) in lines.iter().enumerate() {
        match directive(line) {
            Some(("include", _)) => has_new_header = true,
            Some(("if" | "ifdef" | "ifndef", _)) => depth += 1,
            Some(("endif", _)) => depth -= 1,
            Some(("elif" | "else" | "define" | "undef" | "pragma" | "error" | "warning", _)) => {}
            None if only_gives_names(line) => {}
            _ => break,
        }
        if depth == 0 && has_new_header {
            length = Some(index + 1);
            has_new_header = false;
        }
    }
    length
}

/// Templates put `using namespace std;` and the like between their headers.
fn only_gives_names(line: &[Token]) -> bool {
    matches!(line, [first, .., last] if (first.is("using") || first.is("typedef")) && last.is(";"))
        && !line.iter().any(|token| token.is("{"))
}

/// Names each header that lies beside the source by its full path. None if a macro names a header.
fn with_full_paths(code: &[u8], path: &Path) -> Option<Vec<u8>> {
    let tokens = significant(code, Syntax::C);
    let mut edited = Edited::new(code);
    for (index, pair) in tokens.windows(2).enumerate() {
        let is_include = pair[0].is("#") && pair[1].is("include");
        let is_question = pair[0].is("__has_include") && pair[1].is("(");
        let operands = &tokens[index + 2..];
        if (is_include || is_question)
            && let Some(header) = header_name(code, operands)?.beside(path)
        {
            let header = files::normalize(&header);
            // A header's name has no escapes.
            let name = header.to_str().filter(|name| !name.contains(['"', '\n', '\r']))?;
            edited.replace(operands[0].range(), format!("\"{name}\""));
        }
    }
    Some(edited.finish())
}

fn line_ends(text: &[u8]) -> Vec<u8> {
    // Once the text between them is gone, a CR and a later LF would be one line end.
    let ends_line = |at: &usize| text[*at] == b'\n' || (text[*at] == b'\r' && text.get(at + 1) != Some(&b'\n'));
    vec![b'\n'; (0..text.len()).filter(ends_line).count()]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parts(code: &str) -> Option<[String; 2]> {
        let cut = cut(code.as_bytes(), "main.cpp".as_ref())?;
        Some([cut.opening, cut.rest].map(|part| String::from_utf8(part).unwrap()))
    }

    #[test]
    fn the_opening_ends_with_its_last_header() {
        for (code, opening, rest) in [
            (
                "#include <a>\n#define N 5\nint a;",
                "#include <a>\n",
                "\n#define N 5\nint a;",
            ),
            (
                "\u{feff}/* a\r\ndate */\r\n  #include <a> // b\r\n",
                "\n\n  #include <a>\n",
                "\n\n // b\r\n",
            ),
            (
                "#if A\n#include <a>\n#else\n#endif\nb",
                "#if A\n#include <a>\n#else\n#endif\n",
                "\n\n\n\nb",
            ),
            (
                "#include <a>\n#if A\n#include <b>\nc\n#endif",
                "#include <a>\n",
                "\n#if A\n#include <b>\nc\n#endif",
            ),
            (
                "using namespace a;\n#include <b>",
                "using namespace a;\n#include <b>\n",
                "\n",
            ),
            (
                "#define A \\\n /*\n*/ 1\n#include <a>",
                "#define A \\\n /*\n*/ 1\n#include <a>\n",
                "\n\n\n",
            ),
            (
                "#include <a>\n#line 9\n#include <b>",
                "#include <a>\n",
                "\n#line 9\n#include <b>",
            ),
        ] {
            assert_eq!(parts(code).unwrap(), [opening, rest], "{code}");
        }
        for code in [
            "",
            "int a;\n#include <a>",
            "#if A\n#include <a>",
            "#include <a>\nb\n#include __FILE__",
        ] {
            assert_eq!(parts(code), None, "{code}");
        }
    }
}
