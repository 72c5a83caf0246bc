//! A Markdown file as passages of prose, which a model may shorten, between blocks that it must
//! copy. Pure.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::words::{Literal, literals};

/// Stands for inline code in [`Passage::prose`].
const CODE: char = '\u{fffc}';

/// The passages up to the next block.
pub(super) struct Section<'a> {
    pub(super) passages: Vec<Passage<'a>>,
    /// `None` at the end of the file.
    pub(super) block: Option<Block<'a>>,
}

#[derive(Clone, Copy)]
pub(super) struct Block<'a> {
    pub(super) kind: &'static str,
    pub(super) source: &'a str,
}

/// A reply has LF line endings, whatever the file has.
impl PartialEq for Block<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind && self.source.lines().eq(other.source.lines())
    }
}

/// A paragraph, or the text of a list item without its bullet.
#[derive(Default)]
pub(super) struct Passage<'a> {
    pub(super) range: Range<usize>,
    pub(super) source: &'a str,
    /// How many list items enclose it.
    pub(super) depth: usize,
    /// The text without markup.
    pub(super) prose: String,
    /// What must come back unchanged.
    pub(super) literals: Vec<Literal>,
}

/// All the text that a model may change.
pub(super) fn prose(text: &str) -> String {
    let passages = sections(text).into_iter();
    let passages = passages.flat_map(|section| section.passages);
    passages.map(|passage| passage.prose.replace(CODE, " ") + "\n").collect()
}

pub(super) fn sections(text: &str) -> Vec<Section<'_>> {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS
        | Options::ENABLE_PLUSES_DELIMITED_METADATA_BLOCKS;
    let (mut sections, mut passages) = (Vec::new(), Vec::new());
    let (mut open, mut depth, mut block_end) = (None::<Passage>, 0, 0);
    for (event, range) in Parser::new_ext(text, options).into_offset_iter() {
        if range.start < block_end && !matches!(event, Event::End(TagEnd::Item)) {
            continue;
        }
        if is_inline(&event) {
            let start = || Passage { range: range.clone(), depth, ..Passage::default() };
            open.get_or_insert_with(start).add(event, range, text);
            continue;
        }
        passages.extend(open.take().map(|passage| passage.finish(text)));
        if let Some(kind) = block_kind(&event) {
            // The parser's range starts after the first line's indent, which is part of the code.
            let start = text[..range.start].trim_end_matches([' ', '\t']).len();
            let block = Some(Block { kind, source: text[start..range.end].trim_end() });
            sections.push(Section { passages: std::mem::take(&mut passages), block });
            block_end = range.end;
        }
        match event {
            Event::Start(Tag::Item) => depth += 1,
            Event::End(TagEnd::Item) => depth -= 1,
            _ => {}
        }
    }
    sections.push(Section { passages, block: None });
    sections
}

impl<'a> Passage<'a> {
    fn add(&mut self, event: Event, range: Range<usize>, text: &str) {
        self.range.end = self.range.end.max(range.end);
        let source = &text[range];
        match event {
            Event::Code(code) => {
                self.literals.push(Literal::new("inline code", &code));
                self.prose.push(CODE);
            }
            Event::InlineHtml(_) => {
                self.literals.push(Literal::new("HTML", source));
                self.prose.push(' ');
            }
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                self.literals.push(Literal::new("URL", &dest_url));
            }
            Event::Text(_) => self.prose += source,
            // Underscores in a name such as `__init__.py` parse as emphasis.
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) if source.starts_with('_') => {
                self.prose += "__";
            }
            Event::SoftBreak | Event::HardBreak => self.prose.push(' '),
            _ => {}
        }
    }

    fn finish(mut self, text: &'a str) -> Self {
        // The parser leaves an escape's backslash out of the range.
        if text[..self.range.start].ends_with('\\') {
            self.range.start -= 1;
        }
        self.source = &text[self.range.clone()];
        self.literals.extend(literals(&self.prose.replace(CODE, " ")));
        self
    }
}

fn is_inline(event: &Event) -> bool {
    let end = match event {
        Event::Start(tag) => tag.to_end(),
        Event::End(end) => *end,
        Event::Rule | Event::Html(_) | Event::TaskListMarker(_) => return false,
        _ => return true,
    };
    matches!(end, TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link | TagEnd::Image)
}

fn block_kind(event: &Event) -> Option<&'static str> {
    let Event::Start(tag) = event else { return None };
    Some(match tag {
        Tag::MetadataBlock(_) => "front matter",
        Tag::Heading { .. } => "heading",
        Tag::CodeBlock(_) => "code block",
        Tag::Table(_) => "table",
        Tag::HtmlBlock => "HTML block",
        _ => return None,
    })
}
