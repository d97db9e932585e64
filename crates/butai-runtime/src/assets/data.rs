//! One version of an asset's data, owned or borrowed.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use crate::{Asset, Handle};

/// One version of an asset's data, which no reload changes. It keeps the asset loaded, as a handle does.
pub struct Data<T: Asset> {
    /// Absent where the handle's data can never change.
    value: Option<Arc<T>>,
    handle: Handle<T>,
}

impl<T: Asset> Data<T> {
    pub(super) fn new(handle: Handle<T>, value: Option<Arc<T>>) -> Self {
        Self { value, handle }
    }

    /// The handle, which gives later versions too. Called as `Data::handle(&data)`, so that it hides no method of
    /// the kind.
    pub fn handle(this: &Self) -> &Handle<T> {
        &this.handle
    }

    /// Whether both are the same version of the same asset.
    pub fn is_same(this: &Self, other: &Self) -> bool {
        std::ptr::eq::<T>(&**this, &**other)
    }
}

impl<T: Asset> Deref for Data<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.value.as_deref().or_else(|| self.handle.fixed()).expect("data is made only once it has loaded")
    }
}

impl<T: Asset> Clone for Data<T> {
    fn clone(&self) -> Self {
        Self::new(self.handle.clone(), self.value.clone())
    }
}

impl<T: Asset> fmt::Debug for Data<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Data").field(&self.handle.path()).finish()
    }
}

/// A handle's data, borrowed. It holds no lock, so a reload does not wait for it.
pub struct Ref<'a, T: ?Sized>(Held<'a, T>);

enum Held<'a, T: ?Sized> {
    Borrowed(&'a T),
    Shared(Arc<T>),
}

impl<'a, T: ?Sized> Ref<'a, T> {
    #[inline]
    pub(super) fn borrowed(data: &'a T) -> Self {
        Self(Held::Borrowed(data))
    }

    pub(super) fn shared(data: Arc<T>) -> Self {
        Self(Held::Shared(data))
    }
}

impl<T: ?Sized> Deref for Ref<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        match &self.0 {
            Held::Borrowed(data) => data,
            Held::Shared(data) => data,
        }
    }
}

impl<T: fmt::Debug + ?Sized> fmt::Debug for Ref<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
