//! Writes a language model's states of every residue of a FASTA file, as rows of 32-bit floats. The
//! arguments are the model, that file and the output.

use std::io::Write;

use crate::esm::{Encoder, Precision};
use crate::protein::Sequence;
use crate::runtime::{Cluster, Raw};

#[test]
#[ignore = "a part of building models"]
fn write() -> anyhow::Result<()> {
    let ([model, sequences, output], cluster) = (&super::arguments()[..], Cluster::local()) else {
        anyhow::bail!("expected three arguments")
    };
    let encoder = Encoder::named(model.as_ref(), Precision::Int8, &cluster)?;
    let mut file = std::io::BufWriter::new(std::fs::File::create(output)?);
    let states = |sequence: Sequence| Raw(encoder.residue_states(&sequence.codes()).values);
    cluster.farm(Sequence::read(sequences)?, states, |Raw(values)| {
        file.write_all(bytemuck::cast_slice(&values))
    })?;
    println!("\nwidth={}", encoder.size().width());
    Ok(file.flush()?)
}
