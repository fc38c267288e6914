//! Every integration test, one module a topic, in one binary so that it is linked once.
#![allow(dead_code, unused_imports)]

mod buffers;
mod input;
mod kernels;
mod rtl;
mod support;
