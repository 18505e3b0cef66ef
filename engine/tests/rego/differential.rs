//! Generated Rego: the plan for a kind, the unoptimised IR and OPA must agree.

use std::fs;
use std::process::Command;

use kubesift_engine::value::{Arena, Value};

use crate::generate::Generator;
use crate::support::{compile, run, value};

const INPUTS: usize = 12;

/// A seed's module, its inputs, and the value of its package for each.
fn case(seed: u64) -> (String, Vec<String>, Vec<String>) {
    let mut generator = Generator::new(seed);
    let module = generator.module();
    let inputs: Vec<_> = (0..INPUTS).map(|_| generator.input()).collect();
    let plain =
        compile(&[&module], "data.t", "{}").unwrap_or_else(|error| panic!("{error}\n{module}"));
    let general = plain.plan(None, [0]);
    let answer = |text: &String| {
        let (input, arena) = (value(text), Arena::new());
        let plan = general.plan(input.get().field("kind").and_then(Value::as_str), [0]);
        let expected = run(&plain, input.get());
        assert_eq!(run(&general, input.get()), expected, "seed {seed} on {text}\n{module}");
        assert_eq!(run(&plan, input.get()), expected, "seed {seed}: the plan on {text}\n{module}");
        let projected = plan.read_set().project(input.get(), &arena);
        assert_eq!(
            run(&plan, projected),
            expected,
            "seed {seed}: the read set of {text}\n{module}"
        );
        expected.unwrap().unwrap()
    };
    let answers = inputs.iter().map(answer).collect();
    (module, inputs, answers)
}

#[test]
fn the_plan_and_its_read_set_agree_with_the_unoptimised_program() {
    let varied =
        (0..300).map(case).filter(|(_, _, answers)| answers.iter().any(|a| *a != answers[0]));
    assert!(varied.count() > 200, "the inputs should matter");
}

#[test]
#[ignore = "needs opa"]
fn opa_agrees() {
    let folder = tempfile::tempdir().unwrap();
    let mut compared = 0;
    for seed in 0..300 {
        let (module, inputs, answers) = case(seed);
        fs::write(folder.path().join("t.rego"), &module).unwrap();
        fs::write(folder.path().join("inputs.json"), format!("[{}]", inputs.join(","))).unwrap();
        let query = "[answer | some one in input; answer := data.t with input as one]";
        let mut opa = Command::new("opa");
        opa.args(["eval", "-f", "raw", "-d", "t.rego", "-i", "inputs.json", query]);
        let output = opa.current_dir(&folder).output().unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        // OPA's type and safety checks refuse some modules that have a meaning for us.
        if printed.contains("rego_type_error") || printed.contains("rego_unsafe_var_error") {
            continue;
        }
        assert!(output.status.success(), "seed {seed}: {printed}\n{module}");
        let theirs = value(&printed);
        for ((ours, input), (_, theirs)) in answers.iter().zip(&inputs).zip(theirs.get().children())
        {
            assert_eq!(*ours, theirs.to_string(), "seed {seed} on {input}\n{module}");
        }
        compared += 1;
    }
    assert!(compared > 200, "only {compared} modules were compared");
}
