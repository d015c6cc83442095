//! Typed indexes, so that a node cannot be taken for a function.

use std::ops::{Index, IndexMut};

macro_rules! typed_index {
    ($($name:ident),+) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        pub struct $name(pub u32);

        impl $name {
            #[inline]
            pub fn at(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        typed_index!(@into $name, [T]);
        typed_index!(@into $name, Vec<T>);
    )+};
    (@into $name:ident, $list:ty) => {
        impl<T> Index<$name> for $list {
            type Output = T;

            #[inline]
            fn index(&self, id: $name) -> &T {
                &self[id.0 as usize]
            }
        }

        impl<T> IndexMut<$name> for $list {
            #[inline]
            fn index_mut(&mut self, id: $name) -> &mut T {
                &mut self[id.0 as usize]
            }
        }
    };
}

typed_index!(NodeId, FunctionId, FileId, PackageId, LabelSetId);

impl NodeId {
    /// The top of the tree. As a sample it is a gap: time that a filter dropped.
    pub const ROOT: Self = Self(0);
}

impl LabelSetId {
    /// The set without labels.
    pub const NONE: Self = Self(0);
}

impl FunctionId {
    pub const ROOT: Self = Self(0);
}
