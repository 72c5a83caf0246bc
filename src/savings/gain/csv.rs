//! `gain` for a spreadsheet: one table, whose first column says what each row sums.

use super::{Gain, NamedSum};
use crate::savings::scope::local_time;

const HEADER: &str = "view,name,time,runs,tokens_before,tokens_after,tokens_recalled,\
                      tokens_saved,runs_cut,runs_recalled";

impl Gain {
    pub(crate) fn csv(&self) -> String {
        let mut text = format!("{HEADER}\n");
        let views = self.asked.1;
        let commands = views.commands().then_some(("Command", self.commands.as_slice()));
        let graph = (views.graph && !views.daily && !views.all).then_some(("Day", &*self.days));
        for (view, rows) in commands.into_iter().chain(graph).chain(self.periods()) {
            text.extend(rows.iter().map(|row| line(&view.to_lowercase(), "", row)));
        }
        for event in &self.history {
            let view = if event.terminal { "terminal" } else { "history" };
            text += &line(view, &local_time(event.time), &event.row);
        }
        text
    }
}

fn line(view: &str, time: &str, NamedSum { name, sum }: &NamedSum) -> String {
    let tokens = format!("{},{},{}", sum.tokens_before, sum.tokens_after, sum.tokens_recalled);
    let outcome = format!("{},{},{}", sum.tokens_saved, sum.runs_cut, sum.runs_recalled);
    format!("{view},{},{time},{},{tokens},{outcome}\n", text_cell(name), sum.runs)
}

/// Quotes alone do not stop a spreadsheet from running `=...` as a formula; an apostrophe does.
fn text_cell(text: &str) -> String {
    let is_formula =
        text.starts_with(|first: char| "=+-@".contains(first) || first.is_whitespace());
    format!("\"{}{}\"", if is_formula { "'" } else { "" }, text.replace('"', "\"\""))
}
