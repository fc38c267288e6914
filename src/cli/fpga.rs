//! The flags of `build` that fit a design into an FPGA flow, and the files that they ask for.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::slice::from_ref;

use super::files;
use super::input::paths_of;
use crate::analysis::timing::critical_path;
use crate::base::error::{Error, ErrorKind};
use crate::compile::Circuit;
use crate::emit::{self, Rtl};

#[derive(clap::Args)]
#[command(next_help_heading = "FPGA flows")]
pub struct FpgaArgs {
    /// Write a file for each module, and their list TOP.f, into this folder
    #[arg(long, value_name = "FOLDER")]
    split: Option<PathBuf>,
    /// Describe the ports, their fields, the memories and changed names in JSON
    #[arg(long, value_name = "OUT.json")]
    manifest: Option<PathBuf>,
    /// Write a clock constraint for --period, or for the estimated period: SDC, .lpf or .pcf
    #[arg(long, value_name = "OUT.sdc")]
    constraint: Option<PathBuf>,
    /// Write a C header with the map of the registers of --axi-lite
    #[arg(long, value_name = "OUT.h")]
    header: Option<PathBuf>,
    /// Add the module TOP__wrapper, with AXI4-Stream interfaces for channels
    #[arg(long)]
    axi_stream: bool,
    /// Add protocol assertions, which synthesis does not see
    #[arg(long)]
    assertions: bool,
}

impl FpgaArgs {
    pub fn options(&self) -> emit::Options {
        let Self { assertions, axi_stream, .. } = *self;
        emit::Options { split: self.split.is_some(), assertions, axi_stream, ..Default::default() }
    }

    /// Writes every file or none. The whole design goes to `single`, or else to standard output
    /// unless it is split.
    pub fn write(
        &self,
        circuit: &Circuit,
        rtl: &Rtl,
        input: &Path,
        single: Option<&Path>,
    ) -> Result<(), Error> {
        let manifest = self.manifest.as_deref().map(|path| (path, rtl.manifest.to_json()));
        let constraint = self.constraint.as_deref().map(|path| {
            let estimate = || critical_path(&circuit.design, &circuit.options.target()).period;
            let extension = path.extension().and_then(OsStr::to_str).unwrap_or_default();
            (path, rtl.clock_constraint(circuit.options.period.unwrap_or_else(estimate), extension))
        });
        let header = self.header.as_deref().map(|path| {
            let message = "--header lists the control registers, and the design has none\n  = help: add --axi-lite";
            rtl.header().map(|text| (path, text)).ok_or_else(|| Error::new(ErrorKind::Usage, message))
        });
        let header = header.transpose()?;
        let single = single.or(self.split.is_none().then_some(Path::new("-")));

        let mut files: Vec<(PathBuf, &[String])> = Vec::new();
        if let Some(folder) = &self.split {
            files.extend(
                rtl.files.iter().map(|file| (folder.join(&file.name), from_ref(&file.text))),
            );
        }
        files.extend(single.map(|path| (path.into(), rtl.text.pieces())));
        files.extend(
            manifest
                .iter()
                .chain(&constraint)
                .chain(&header)
                .map(|(path, text)| (path.into(), from_ref(text))),
        );
        let inputs = paths_of(&circuit.source).chain([input.into()]);
        files::refuse_collisions(inputs, files.iter().map(|(path, _)| path))?;

        if let Some(folder) = &self.split {
            std::fs::create_dir_all(folder)
                .map_err(|cause| Error::file("create", folder, cause))?;
        }
        files::write_and_print(files)
    }
}
