//! LIBSVM checks the solver, and the solver on one matrix checks training in blocks.

use std::process::Command;

use crate::homology::classify::fit::Training;
use crate::homology::classify::svm::Machine;
use crate::homology::classify::{ClassifierSettings, FeatureSpace, Instance};
use crate::homology::kernel::Kernel;
use crate::runtime::Vectors;
use fastrand::Rng;

use super::{assert_close, one_thread};

const DOUBLES: Kernel = Kernel::Spatial { k: 1, t: 2, d: 2 };

/// Every fourth is a positive, and leans a little toward the first letters.
fn instances(count: usize) -> Vec<Instance> {
    let mut rng = Rng::with_seed(1);
    let mut codes = |index: usize| {
        (0..60)
            .map(|_| {
                if index.is_multiple_of(4) && rng.usize(..5) == 0 {
                    rng.u8(..4)
                } else {
                    rng.u8(..20)
                }
            })
            .collect::<Vec<u8>>()
    };
    (0..count).map(|index| Instance::from(codes(index))).collect()
}

#[test]
fn the_solver_agrees_with_svm_train() {
    let (instances, folder) = (instances(150), tempfile::tempdir().unwrap());
    let gram = FeatureSpace::new(DOUBLES, 0.0, Vectors::widest())
        .unwrap()
        .gram(&Vec::from_iter(&instances));
    let labels: Vec<f32> = (0..150).map(|index| if index % 4 == 0 { 1.0 } else { -1.0 }).collect();
    let line = |row: usize| {
        format!(
            "{} 0:{}{}\n",
            labels[row],
            row + 1,
            String::from_iter((0..150).map(|at| format!(" {}:{}", at + 1, gram[row][at])))
        )
    };
    std::fs::write(folder.path().join("data"), String::from_iter((0..150).map(line))).unwrap();
    for cost in [0.1, 1.0, 1000.0] {
        let arguments = ["-q", "-t", "4", "-c", &cost.to_string(), "data", "model"];
        assert!(
            Command::new("svm-train")
                .args(arguments)
                .current_dir(folder.path())
                .status()
                .expect("libsvm-tools is installed")
                .success()
        );
        let model = std::fs::read_to_string(folder.path().join("model")).unwrap();
        let rho: f64 =
            model.lines().find_map(|line| line.strip_prefix("rho ")).unwrap().parse().unwrap();
        let supports = model.lines().filter_map(|line| line.trim().split_once(" 0:"));
        let supports: Vec<(f64, usize)> = supports
            .map(|(multiplier, row)| (multiplier.parse().unwrap(), row.parse().unwrap()))
            .collect();

        let mut machine = Machine::new(labels.clone());
        machine.solve(&gram, cost, Vectors::widest());
        for (row, sum) in machine.sums.iter().enumerate() {
            let theirs: f64 = supports
                .iter()
                .map(|&(multiplier, support)| multiplier * f64::from(gram[row][support - 1]))
                .sum();
            assert_close((sum + machine.bias(cost)).into(), theirs - rho, 0.005);
        }
    }
}

#[test]
fn training_in_blocks_reaches_the_same_scores() {
    let (instances, resources) = (instances(900), one_thread().resources());
    let training = Training {
        space: &FeatureSpace::new(DOUBLES, 0.5, resources.vectors).unwrap(),
        instances: &Vec::from_iter(&instances),
        settings: ClassifierSettings { cost: 1.0, ..ClassifierSettings::default() },
        resources,
    };
    let label = |at: usize| if at >= 880 { 0.0 } else { [1.0, -1.0, -1.0, -1.0][at % 4] };
    let labels = Vec::from_iter((0..900).map(label));
    let whole = training.run(1, |_| labels.clone()).unwrap().0.remove(0).held_out;
    let in_blocks = training.in_blocks(std::iter::once(labels), 270).0.remove(0).held_out;
    assert!(whole != in_blocks && whole.iter().step_by(4).map(|score| score.1).sum::<f32>() > 0.0);
    for (whole, in_blocks) in whole.into_iter().zip(in_blocks) {
        assert_close(in_blocks.1.into(), whole.1.into(), 0.05);
    }
}
