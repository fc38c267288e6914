//! Records the target triple, which the cc crate needs to find a C++ compiler at run time.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-env=TARGET={}", std::env::var("TARGET").expect("Cargo sets TARGET"));
}
