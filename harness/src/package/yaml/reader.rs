//! Builds the tree from a parser's events, so that no alias can blow it up.

use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

use anyhow::{Result, bail};
use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::TScalarStyle;

use super::{Entry, Node, Value};
use crate::base::text;
use crate::package::folder::{LARGEST_METADATA, place};

const DEEPEST: usize = 32;
/// An alias counts as all that it stands for.
const MOST_VALUES: usize = 100_000;

/// The first document of a file.
pub fn read(file: &Path, text: &str) -> Result<Node> {
    let mut reader = Reader {
        parser: Parser::new_from_str(text),
        file: file.into(),
        anchors: HashMap::new(),
        extent: Extent::default(),
    };
    reader.document()
}

/// How much has been read, with each alias written out.
#[derive(Clone, Copy, Default)]
struct Extent {
    values: usize,
    bytes: usize,
}

struct Reader<'a> {
    parser: Parser<std::str::Chars<'a>>,
    file: Rc<Path>,
    anchors: HashMap<usize, (Node, Extent)>,
    extent: Extent,
}

impl Reader<'_> {
    fn document(&mut self) -> Result<Node> {
        loop {
            match self.next()? {
                (Event::StreamStart | Event::DocumentStart, _) => {}
                (Event::StreamEnd, line) => return Ok(self.node(line, Value::Null)),
                (event, line) => {
                    let top = self.value(event, line, 0)?;
                    // Whatever trails the value is an error only once the parser gets there.
                    self.next()?;
                    return Ok(top);
                }
            }
        }
    }

    fn next(&mut self) -> Result<(Event, usize)> {
        match self.parser.next_token() {
            Ok((event, marker)) => Ok((event, marker.line())),
            Err(error) => bail!(
                "{}: {}",
                place(&self.file, error.marker().line()),
                text::escape(error.info())
            ),
        }
    }

    fn node(&self, line: usize, value: Value) -> Node {
        Node {
            file: self.file.clone(),
            line,
            value: value.into(),
        }
    }

    /// The value that starts with this event.
    fn value(&mut self, event: Event, line: usize, depth: usize) -> Result<Node> {
        if depth > DEEPEST {
            bail!("{}: nested over the limit of {DEEPEST} levels", place(&self.file, line));
        }
        let before = self.extent;
        let (value, anchor) = match event {
            Event::Alias(anchor) => return self.alias(anchor, line),
            Event::Scalar(text, style, anchor, _) => {
                self.extent.bytes += text.len();
                let is_null = style == TScalarStyle::Plain && matches!(&*text, "" | "~" | "null");
                (if is_null { Value::Null } else { Value::Text(text) }, anchor)
            }
            Event::SequenceStart(anchor, _) => (self.list(depth)?, anchor),
            Event::MappingStart(anchor, _) => (self.map(depth)?, anchor),
            _ => bail!("{}: expected a value", place(&self.file, line)),
        };
        self.grow(Extent { values: 1, bytes: 0 }, line)?;
        let node = self.node(line, value);
        // 0 stands for no anchor.
        if anchor != 0 {
            let extent = Extent {
                values: self.extent.values - before.values,
                bytes: self.extent.bytes - before.bytes,
            };
            self.anchors.insert(anchor, (node.clone(), extent));
        }
        Ok(node)
    }

    fn alias(&mut self, anchor: usize, line: usize) -> Result<Node> {
        let Some((node, extent)) = self.anchors.get(&anchor).cloned() else {
            bail!("{}: an alias stands inside its own anchor", place(&self.file, line));
        };
        self.grow(extent, line)?;
        Ok(node)
    }

    fn grow(&mut self, more: Extent, line: usize) -> Result<()> {
        self.extent.values += more.values;
        self.extent.bytes += more.bytes;
        if self.extent.values > MOST_VALUES || self.extent.bytes as u64 > LARGEST_METADATA.0 {
            bail!(
                "{}: over the limit of {MOST_VALUES} values or {LARGEST_METADATA}, with each alias written out",
                place(&self.file, line)
            );
        }
        Ok(())
    }

    fn list(&mut self, depth: usize) -> Result<Value> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd, _) => return Ok(Value::List(items)),
                (event, line) => items.push(self.value(event, line, depth + 1)?),
            }
        }
    }

    fn map(&mut self, depth: usize) -> Result<Value> {
        let mut merged = Vec::new();
        let mut own = Vec::new();
        loop {
            let (event, line) = self.next()?;
            if event == Event::MappingEnd {
                merged.append(&mut own);
                return Ok(Value::Map(merged));
            }
            let key = self.value(event, line, depth + 1)?.text()?.to_owned();
            let (event, _) = self.next()?;
            let value = Node {
                line,
                ..self.value(event, line, depth + 1)?
            };
            if key == "<<" {
                merged.extend_from_slice(value.entries()?);
            } else {
                own.push(Entry { key, value });
            }
        }
    }
}
