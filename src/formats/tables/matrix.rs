//! A matrix as NumPy's `.npy`, as a table, or as LIBSVM's precomputed kernel, some rows at a time.

use std::io::{self, Write};

use super::table;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MatrixFormat {
    Npy,
    /// Tab-separated, with ids in the first row and column.
    Tsv,
    /// For `svm-train -t 4`. Every label is 0.
    Libsvm,
}

/// A number that a matrix can hold.
pub trait Element: bytemuck::Pod + serde::Serialize {
    /// NumPy's name for its kind.
    const KIND: char;
}

impl Element for f32 {
    const KIND: char = 'f';
}

impl Element for i32 {
    const KIND: char = 'i';
}

impl Element for i64 {
    const KIND: char = 'i';
}

pub struct MatrixWriter<'a, W> {
    out: W,
    format: MatrixFormat,
    row_ids: std::iter::Enumerate<std::slice::Iter<'a, String>>,
    columns: usize,
}

impl<'a, W: Write> MatrixWriter<'a, W> {
    /// Writes the header of a matrix of `T`.
    pub fn new<T: Element>(
        mut out: W,
        format: MatrixFormat,
        row_ids: &'a [String],
        column_ids: &[String],
    ) -> io::Result<Self> {
        match format {
            MatrixFormat::Npy => {
                out.write_all(&npy_header::<T>(row_ids.len(), column_ids.len()))?
            }
            MatrixFormat::Tsv => out.write_all(
                table::line(std::iter::once("id").chain(column_ids.iter().map(String::as_str)))
                    .as_bytes(),
            )?,
            MatrixFormat::Libsvm => {}
        }
        Ok(Self { out, format, row_ids: row_ids.iter().enumerate(), columns: column_ids.len() })
    }

    /// Writes whole rows.
    pub fn write<T: Element>(&mut self, values: &[T]) -> io::Result<()> {
        if self.format == MatrixFormat::Npy {
            return self.out.write_all(bytemuck::cast_slice(values));
        }
        let mut line = Vec::new();
        for (row, (index, id)) in values.chunks(self.columns).zip(&mut self.row_ids) {
            line.clear();
            match self.format {
                MatrixFormat::Tsv => line.extend(table::line([id]).trim_end_matches('\n').bytes()),
                _ => write!(line, "0 0:{}", index + 1)?,
            }
            // JSON's numbers are the shortest that read back exactly, and are quick to write.
            for (column, value) in (1_usize..).zip(row) {
                line.push(if self.format == MatrixFormat::Tsv { b'\t' } else { b' ' });
                if self.format == MatrixFormat::Libsvm {
                    serde_json::to_writer(&mut line, &column)?;
                    line.push(b':');
                }
                serde_json::to_writer(&mut line, value)?;
            }
            line.push(b'\n');
            self.out.write_all(&line)?;
        }
        Ok(())
    }
}

/// Version 1.0 of the header, padded so that the rows that follow it are aligned.
fn npy_header<T: Element>(rows: usize, columns: usize) -> Vec<u8> {
    const LENGTH: u8 = 118;
    let order = if cfg!(target_endian = "little") { '<' } else { '>' };
    let fields = format!(
        "{{'descr': '{order}{}{}', 'fortran_order': False, 'shape': ({rows}, {columns})}}",
        T::KIND,
        size_of::<T>()
    );
    let padded = format!("{fields:<0$}\n", usize::from(LENGTH) - 1);
    [b"\x93NUMPY\x01\x00", &[LENGTH, 0][..], padded.as_bytes()].concat()
}
