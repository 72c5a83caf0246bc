//! `gain` for a spreadsheet: one table, whose first column says what each row sums.

use std::io::{self, Write};

use super::{Gain, NamedSum};
use crate::savings::scope::local_time;

const HEADER: &str = "view,name,time,runs,tokens_before,tokens_after,tokens_recalled,\
                      tokens_saved,runs_cut,runs_recalled";

impl Gain {
    pub(crate) fn write_csv(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "{HEADER}")?;
        let views = self.asked.1;
        let commands = views.commands().then_some(("Command", self.commands.as_slice()));
        let graph = (views.graph && !views.daily && !views.all).then_some(("Day", &*self.days));
        for (view, rows) in commands.into_iter().chain(graph).chain(self.periods()) {
            rows.iter().try_for_each(|row| write_row(out, &view.to_lowercase(), "", row))?;
        }
        for event in &self.history {
            let view = if event.terminal { "terminal" } else { "history" };
            write_row(out, view, &local_time(event.time), &event.row)?;
        }
        Ok(())
    }
}

fn write_row(
    out: &mut impl Write,
    view: &str,
    time: &str,
    NamedSum { name, sum }: &NamedSum,
) -> io::Result<()> {
    write!(out, "{view},{},{time},{},", text_cell(name), sum.runs)?;
    write!(out, "{},{},{},", sum.tokens_before, sum.tokens_after, sum.tokens_recalled)?;
    writeln!(out, "{},{},{}", sum.tokens_saved, sum.runs_cut, sum.runs_recalled)
}

/// Quotes alone do not stop a spreadsheet from running `=...` as a formula; an apostrophe does.
fn text_cell(text: &str) -> String {
    let is_formula =
        text.starts_with(|first: char| "=+-@".contains(first) || first.is_whitespace());
    format!("\"{}{}\"", if is_formula { "'" } else { "" }, text.replace('"', "\"\""))
}
