//! Who does the work on a file's functions. The core starts no threads, so a caller that has some lends them.

pub trait Workers {
    /// How many results are worth holding at once, where they are large.
    fn batch(&self) -> usize;

    /// The results of `work` for each index below `count`, in order.
    fn map<T: Send>(&self, count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T>;
}

/// The calling thread, one function after another.
pub struct InOrder;

impl Workers for InOrder {
    fn batch(&self) -> usize {
        1
    }

    fn map<T: Send>(&self, count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
        (0..count).map(work).collect()
    }
}
