//! Turns a page's HTML into text, with each `<pre>` and each cell of a table of samples as a Markdown code block.

use html5gum::{DefaultEmitter, Token, Tokenizer};

use super::heading::{FENCE, Kind, Line};

/// Each of these starts and ends a line.
#[rustfmt::skip]
const BLOCKS: &[&str] = &[
    "p", "div", "section", "h1", "h2", "h3", "h4", "h5", "h6", "li", "dt", "dd", "table", "tr", "hr",
];
const UNSEEN: [&str; 5] = ["script", "style", "title", "textarea", "annotation"];

pub fn is_html(text: &str) -> bool {
    let text = text.trim_start().to_ascii_lowercase();
    text.starts_with('<') && ["<html", "<pre", "<table"].iter().any(|tag| text.contains(tag))
}

pub fn to_text(html: &str) -> String {
    let mut emitter = DefaultEmitter::default();
    // So that a `<` in a script opens no tag.
    emitter.naively_switch_states(true);
    let mut renderer = Renderer::default();
    for token in Tokenizer::new_with_emitter(html, emitter).flatten() {
        match token {
            Token::StartTag(tag) => renderer.open(&String::from_utf8_lossy(&tag.name)),
            Token::EndTag(tag) => renderer.close(&String::from_utf8_lossy(&tag.name)),
            Token::String(content) => renderer.write(&String::from_utf8_lossy(&content)),
            _ => {}
        }
    }
    renderer.text
}

#[derive(Default)]
struct Renderer {
    text: String,
    is_unseen: bool,
    is_in_pre: bool,
    is_in_sample_cell: bool,
    /// Where the last `<div>` began. In a `<pre>` on Codeforces each is a line, even an empty one.
    div_start: Option<usize>,
    /// Where the row of a table began.
    row_start: Option<usize>,
    /// `Input` and `Output` side by side, until their table ends. Each row under them is a sample.
    table_heading: Option<String>,
}

impl Renderer {
    fn open(&mut self, tag: &str) {
        match tag {
            "br" => self.end_line(),
            "pre" => self.set_pre(true),
            "tr" => {
                self.end_block();
                self.row_start = Some(self.text.len());
                self.text.extend(self.table_heading.clone());
            }
            "div" if self.is_in_pre => {
                self.end_block();
                self.div_start = Some(self.text.len());
            }
            "td" if self.table_heading.is_some() => self.set_sample_cell(true),
            _ if UNSEEN.contains(&tag) => self.is_unseen = true,
            _ if BLOCKS.contains(&tag) => self.end_block(),
            _ => {}
        }
    }

    fn close(&mut self, tag: &str) {
        match tag {
            "pre" => self.set_pre(false),
            "div" if self.div_start.take() == Some(self.text.len()) => self.end_line(),
            "td" if self.is_in_sample_cell => self.set_sample_cell(false),
            "td" | "th" => self.write(" "),
            "tr" => self.end_row(),
            "table" => self.table_heading = None,
            _ if UNSEEN.contains(&tag) => self.is_unseen = false,
            _ if BLOCKS.contains(&tag) => self.end_block(),
            _ => {}
        }
    }

    /// As a browser does, it makes one space of any blanks outside a `<pre>`.
    fn write(&mut self, content: &str) {
        if self.is_unseen {
            return;
        }
        for c in content.chars() {
            if self.is_in_pre || !c.is_ascii_whitespace() {
                self.text.push(c);
            } else if !self.text.is_empty() && !self.text.ends_with([' ', '\n']) {
                self.text.push(' ');
            }
        }
    }

    fn set_pre(&mut self, is_in_pre: bool) {
        if !self.is_in_sample_cell {
            self.fence();
        }
        self.is_in_pre = is_in_pre;
    }

    fn set_sample_cell(&mut self, is_in_cell: bool) {
        self.fence();
        self.is_in_sample_cell = is_in_cell;
    }

    fn end_row(&mut self) {
        self.end_block();
        let Some(start) = self.row_start.take() else { return };
        let row = Vec::from_iter(self.text[start..].split_whitespace()).join(" ");
        if Line::new(&row).is(Kind::Table) {
            self.text.truncate(start);
            self.table_heading = Some(row + "\n");
        }
    }

    fn fence(&mut self) {
        self.end_block();
        self.text += FENCE;
        self.end_line();
    }

    fn end_block(&mut self) {
        if !self.text.ends_with('\n') {
            self.end_line();
        }
    }

    fn end_line(&mut self) {
        if !self.is_in_pre && self.text.ends_with(' ') {
            self.text.pop();
        }
        self.text.push('\n');
    }
}
