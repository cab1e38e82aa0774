"""Test runners of Rust."""
