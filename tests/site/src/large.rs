//! Inputs near the page's limits.

use spillscope_tests::read;
use spillscope_tests::scaling::{Shape, Spills};

/// A pass log of many functions, of about so many bytes.
pub fn log(bytes: usize) -> String {
    let one = read(&crate::path("static/examples/passes.log"));
    (0..bytes.div_ceil(one.len())).map(|copy| one.replace("polynomial", &format!("f{copy}"))).collect()
}

/// A `.mir` file of one function, `f0`, of about so many bytes.
pub fn function(bytes: usize) -> String {
    let with_blocks = |blocks| Shape { blocks, visits: 16, slots: 64, ..Shape::SMALL }.mir(Spills::Vgpr);
    with_blocks(bytes / (with_blocks(100).len() / 100))
}
