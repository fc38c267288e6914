//! Static pipelines: loop nests, their optimization, and their scheduling into stages.
