//! Union-find over numbers, each of which starts in a set of its own.

#[derive(Default)]
pub(super) struct Partition(Vec<u32>);

impl Partition {
    /// The number that stands for `into`'s set then stands for `member`'s too.
    pub fn join(&mut self, member: u32, into: u32) {
        self.0.extend(self.0.len() as u32..=member.max(into));
        let (member, into) = (self.find(member), self.find(into));
        self.0[member as usize] = into;
    }

    pub fn find(&mut self, mut member: u32) -> u32 {
        while self.parent(member) != member {
            let grandparent = self.parent(self.parent(member));
            self.0[member as usize] = grandparent;
            member = grandparent;
        }
        member
    }

    /// Makes `parent` give what `find` would.
    pub fn flatten(&mut self) {
        for member in 0..self.0.len() {
            self.0[member] = self.find(member as u32);
        }
    }

    pub fn parent(&self, member: u32) -> u32 {
        self.0.get(member as usize).copied().unwrap_or(member)
    }
}
