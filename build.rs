//! Embeds `filters/` with an index, so that a run reads only the filters of its program.

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::path::Path;
use std::{env, fs};

use toml::{Table, Value};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=filters");
    let (mut sources, mut programs) = (String::new(), BTreeSet::new());
    for (position, (name, text)) in read_filters()?.iter().enumerate() {
        let table: Table = text.parse().map_err(|error| format!("{name}.toml: {error}"))?;
        sources +=
            &format!("Source {{ name: Cow::Borrowed({name:?}), text: Cow::Borrowed({text:?})");
        for key in ["commands", "value_flags", "detect", "io"] {
            sources += &format!(", {key}: Cow::Borrowed({:?})", strings(&table, key).join("\n"));
        }
        sources += ", path: None, inherited: None },\n";
        for program in
            strings(&table, "commands").iter().filter_map(|words| words.split(' ').next())
        {
            programs.insert((
                if program.contains(['*', '/']) { "*" } else { program }.to_owned(),
                position,
            ));
        }
    }
    let out = Path::new(&env::var("OUT_DIR")?).to_owned();
    fs::write(out.join("sources.rs"), format!("[{sources}]"))?;
    Ok(fs::write(out.join("programs.rs"), format!("{:?}", Vec::from_iter(programs)))?)
}

/// Each filter's text, by its name.
fn read_filters() -> Result<BTreeMap<String, String>, Box<dyn Error>> {
    let mut filters = BTreeMap::new();
    for family in fs::read_dir("filters")?.flatten().filter(|entry| entry.path().is_dir()) {
        for file in fs::read_dir(family.path())? {
            let file = file?;
            let name = file.file_name().to_string_lossy().strip_suffix(".toml").map(String::from);
            if let Some(name) = name
                && filters.insert(name, fs::read_to_string(file.path())?).is_some()
            {
                return Err(
                    format!("{}: another filter has this name", file.path().display()).into()
                );
            }
        }
    }
    Ok(filters)
}

fn strings<'a>(table: &'a Table, key: &str) -> Vec<&'a str> {
    match table.get(key) {
        Some(Value::Array(items)) => items.iter().filter_map(Value::as_str).collect(),
        one => one.and_then(Value::as_str).into_iter().collect(),
    }
}
