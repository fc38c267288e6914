//! The flags that go to clang.

#[derive(clap::Args)]
#[command(next_help_heading = "C and C++")]
pub struct ClangArgs {
    /// Look for headers in this folder too
    #[arg(short = 'I', value_name = "FOLDER")]
    include: Vec<String>,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    define: Vec<String>,
    /// Give clang this flag too, such as -ffast-math or -std=c++20
    #[arg(long, value_name = "FLAG", allow_hyphen_values = true)]
    clang_flag: Vec<String>,
}

impl ClangArgs {
    pub fn flags(&self) -> Vec<String> {
        self.preprocessor_flags().chain(self.clang_flag.iter().cloned()).collect()
    }

    /// For a command that repeats a run.
    pub fn words(&self) -> impl Iterator<Item = String> {
        let others = self.clang_flag.iter().map(|flag| format!("--clang-flag={flag}"));
        self.preprocessor_flags().chain(others)
    }

    fn preprocessor_flags(&self) -> impl Iterator<Item = String> {
        let joined =
            |(flag, value): (&str, &String)| (!value.is_empty()).then(|| format!("{flag}{value}"));
        let folders = self.include.iter().map(|folder| ("-I", folder));
        folders.chain(self.define.iter().map(|name| ("-D", name))).filter_map(joined)
    }
}
