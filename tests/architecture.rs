//! Holds the code to the order of modules that the architecture page gives.

use std::fs;

#[test]
fn a_module_imports_only_those_above_it() {
    let page = include_str!("../docs/architecture.md");
    let table = page
        .lines()
        .skip_while(|line| !line.starts_with("| Module"))
        .take_while(|line| line.starts_with('|'));
    let order: Vec<&str> = table.filter_map(|line| line.split('`').nth(1)).collect();
    let declared = include_str!("../src/lib.rs").matches("pub mod ").count();
    assert_eq!(order.len(), declared, "the page lists every module");

    for (place, module) in order.iter().enumerate() {
        let root = format!("{}/src/{module}", env!("CARGO_MANIFEST_DIR"));
        let files = [format!("{root}.rs"), root]
            .into_iter()
            .flat_map(walkdir::WalkDir::new)
            .flatten();
        for file in
            files.filter(|file| file.path().extension().is_some_and(|ending| ending == "rs"))
        {
            let code = fs::read_to_string(file.path()).unwrap();
            for later in &order[place + 1..] {
                assert!(
                    !code.contains(&format!("crate::{later}")),
                    "{} imports {later}",
                    file.path().display()
                );
            }
        }
    }
}
