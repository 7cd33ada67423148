//! An XML element whose errors say where it stands.

use std::fmt::Display;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use roxmltree::Node;

use crate::package::folder::{
    place, {self},
};

#[derive(Clone, Copy)]
pub struct Element<'a> {
    file: &'a Path,
    node: Node<'a, 'a>,
}

impl<'a> Element<'a> {
    pub fn new(file: &'a Path, node: Node<'a, 'a>) -> Self {
        Self { file, node }
    }

    pub fn place(self) -> String {
        let position = self.node.document().text_pos_at(self.node.range().start);
        place(self.file, position.row as usize)
    }

    pub fn error(self, cause: impl Display) -> anyhow::Error {
        anyhow!("{}: {cause}", self.place())
    }

    pub fn children(self, name: &'a str) -> impl Iterator<Item = Self> {
        let named = self.node.children().filter(move |node| node.has_tag_name(name));
        named.map(move |node| Self { node, ..self })
    }

    pub fn child(self, name: &'a str) -> Option<Self> {
        self.children(name).next()
    }

    /// Follows names with `/` between them.
    pub fn find(self, path: &'a str) -> Option<Self> {
        path.split('/').try_fold(self, Self::child)
    }

    pub fn required_child(self, name: &'a str) -> Result<Self> {
        self.child(name)
            .ok_or_else(|| self.error(format!("<{name}> is missing here")))
    }

    pub fn attribute(self, name: &str) -> Option<&'a str> {
        self.node.attribute(name)
    }

    pub fn required_attribute(self, name: &str) -> Result<&'a str> {
        self.attribute(name)
            .ok_or_else(|| self.error(format!("`{name}` is missing here")))
    }

    /// Reads its text, and says where it stands if `parse` refuses it.
    pub fn read<T>(self, parse: impl FnOnce(&'a str) -> Result<T>) -> Result<T> {
        parse(self.node.text().unwrap_or_default().trim()).with_context(|| self.place())
    }

    pub fn points(self) -> Result<Option<f64>> {
        self.attribute("points")
            .map(folder::points)
            .transpose()
            .with_context(|| self.place())
    }
}
