//! Rewrites of the graph, and the table that names them.
