//! A project.
