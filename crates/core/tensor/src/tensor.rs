//! Tensor storage: construction, sharing, equality and bulk access.

use std::borrow::Cow;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::io;
use std::sync::Arc;

use bytes::Bytes;
use smallvec::SmallVec;

use crate::view::View;
use crate::{DType, Element};

pub type Shape = SmallVec<[i64; 4]>;

/// The number of elements of a shape, or `None` if a size is negative or the product overflows.
pub fn element_count(shape: &[i64]) -> Option<usize> {
    if shape.iter().any(|&size| size < 0) {
        return None;
    }
    if shape.contains(&0) {
        return Some(0);
    }
    let count = shape.iter().try_fold(1i64, |count, &size| count.checked_mul(size))?;
    usize::try_from(count).ok()
}

/// An immutable array with a static shape.
///
/// A tensor whose elements are all equal always stores just one, however large its shape. Check
/// [`Tensor::is_splat`] or [`Tensor::len`] before asking for every element of untrusted input.
#[derive(Clone)]
pub struct Tensor {
    dtype: DType,
    shape: Shape,
    len: usize,
    data: Data,
}

#[derive(Clone)]
enum Data {
    Splat(Bytes),
    /// Row-major, and possibly unaligned.
    Dense(Bytes),
    View(Arc<View>),
    /// One string for a splat, otherwise all of them.
    Strings(Arc<[Bytes]>),
}

/// The data does not fill the shape, or the shape is invalid.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SizeError {
    shape: Shape,
    found: usize,
    unit: &'static str,
}

impl fmt::Display for SizeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { shape, found, unit } = self;
        write!(f, "a tensor of shape {shape:?} does not match the size of its data, {found} {unit}")
    }
}

impl std::error::Error for SizeError {}

struct OwnedElements<T>(Vec<T>);

impl<T: Element> AsRef<[u8]> for OwnedElements<T> {
    fn as_ref(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }
}

impl Tensor {
    /// Shares `bytes`, which hold every element in row-major order.
    pub fn from_bytes(dtype: DType, shape: &[i64], bytes: Bytes) -> Result<Self, SizeError> {
        let width = dtype.size();
        let len = element_count(shape)
            .filter(|len| width > 0 && len.checked_mul(width) == Some(bytes.len()))
            .ok_or_else(|| SizeError { shape: shape.into(), found: bytes.len(), unit: "bytes" })?;
        // Comparing the buffer with itself, shifted by one element, stops at the first change.
        let data = if len > 0 && bytes[width..] == bytes[..bytes.len() - width] {
            Data::Splat(Bytes::copy_from_slice(&bytes[..width]))
        } else {
            Data::Dense(bytes)
        };
        Ok(Self { dtype, shape: shape.into(), len, data })
    }

    /// # Panics
    /// If `values` does not fill `shape`.
    pub fn from_vec<T: Element>(shape: &[i64], values: Vec<T>) -> Self {
        Self::from_bytes(T::DTYPE, shape, Bytes::from_owner(OwnedElements(values)))
            .expect("the values fill the shape")
    }

    pub fn scalar<T: Element>(value: T) -> Self {
        Self::from_vec(&[], vec![value])
    }

    pub fn vector<T: Element>(values: &[T]) -> Self {
        Self::from_vec(&[values.len() as i64], values.to_vec())
    }

    pub fn from_strings(shape: &[i64], mut strings: Vec<Bytes>) -> Result<Self, SizeError> {
        let len = strings.len();
        if element_count(shape) != Some(len) {
            return Err(SizeError { shape: shape.into(), found: len, unit: "strings" });
        }
        if strings.windows(2).all(|pair| pair[0] == pair[1]) {
            strings.truncate(1);
        }
        let data = Data::Strings(strings.into());
        Ok(Self { dtype: DType::String, shape: shape.into(), len, data })
    }

    /// Repeats this tensor's first element over `shape`, without storing the copies.
    /// `None` if there is no first element or the shape is invalid.
    pub fn splat_to(&self, shape: &[i64]) -> Option<Self> {
        let len = element_count(shape)?;
        let first = match len {
            0 => None,
            _ if self.is_empty() => return None,
            _ => Some(Bytes::copy_from_slice(self.element(0))),
        };
        let data = match (self.dtype, first) {
            (DType::String, first) => Data::Strings(first.into_iter().collect()),
            (_, Some(first)) => Data::Splat(first),
            (_, None) => Data::Dense(Bytes::new()),
        };
        Some(Self { dtype: self.dtype, shape: shape.into(), len, data })
    }

    /// No elements, but a splat all the same. MLIR prints the value of one, as in `dense<0> : tensor<0xi32>`.
    pub fn empty_splat(dtype: DType) -> Self {
        let zero = Bytes::from(vec![0; dtype.size()]);
        Self { dtype, shape: [0].as_slice().into(), len: 0, data: Data::Splat(zero) }
    }

    pub fn dtype(&self) -> DType {
        self.dtype
    }

    pub fn shape(&self) -> &[i64] {
        &self.shape
    }

    pub fn rank(&self) -> usize {
        self.shape.len()
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Whether there is at least one element and all are equal.
    pub fn is_splat(&self) -> bool {
        match &self.data {
            Data::Splat(_) => true,
            Data::Strings(strings) => strings.len() == 1,
            Data::Dense(_) | Data::View(_) => false,
        }
    }

    /// The size of all elements written out, saturating.
    pub fn byte_len(&self) -> usize {
        match &self.data {
            Data::Strings(_) if self.is_splat() => self.stored_len().saturating_mul(self.len),
            Data::Strings(_) => self.stored_len(),
            _ => self.len.saturating_mul(self.dtype.size()),
        }
    }

    /// The bytes that this tensor keeps alive.
    pub fn stored_len(&self) -> usize {
        match &self.data {
            Data::Splat(bytes) | Data::Dense(bytes) => bytes.len(),
            Data::View(_) => self.len * self.dtype.size(),
            Data::Strings(strings) => strings.iter().map(Bytes::len).sum(),
        }
    }

    /// The bytes of the element, or the string, at a row-major `index`.
    pub fn element(&self, index: usize) -> &[u8] {
        assert!(
            index < self.len.max(self.is_splat().into()),
            "element {index} of a tensor of {}",
            self.len
        );
        let width = self.dtype.size();
        match &self.data {
            Data::Splat(bytes) => bytes,
            Data::Dense(bytes) => &bytes[index * width..][..width],
            Data::View(view) => view.element(index, width),
            Data::Strings(strings) => &strings[index.min(strings.len() - 1)],
        }
    }

    /// Every element in row-major order: shared if stored that way, otherwise gathered.
    /// Strings come joined, without lengths.
    pub fn bytes(&self) -> Bytes {
        match &self.data {
            Data::Dense(bytes) => bytes.clone(),
            Data::Splat(bytes) => bytes.repeat(self.len).into(),
            Data::View(view) => view.gather(self.dtype.size()).into(),
            Data::Strings(_) => (0..self.len).flat_map(|i| self.element(i)).copied().collect(),
        }
    }

    /// Writes what [`Tensor::bytes`] returns, without ever expanding a splat or a view in memory.
    pub fn write_to(&self, out: &mut dyn io::Write) -> io::Result<()> {
        const RUN: usize = 1 << 14;
        let element = match &self.data {
            Data::Splat(element) => element,
            Data::View(view) => return view.write_to(self.dtype.size(), out),
            _ => return out.write_all(&self.bytes()),
        };
        let run = element.repeat(self.len.min(RUN));
        for _ in 0..self.len / RUN {
            out.write_all(&run)?;
        }
        out.write_all(&run[..self.len % RUN * element.len()])
    }

    /// Every element as `T`, borrowed where the storage is dense and aligned.
    ///
    /// # Panics
    /// If `T` is not as wide as the element type.
    pub fn values<T: Element>(&self) -> Cow<'_, [T]> {
        assert_eq!(size_of::<T>(), self.dtype.size(), "reading {:?} elements", self.dtype);
        if let Data::Dense(bytes) = &self.data
            && let Ok(values) = bytemuck::try_cast_slice(bytes)
        {
            return Cow::Borrowed(values);
        }
        let mut values = vec![T::zeroed(); self.len];
        let out = bytemuck::cast_slice_mut(&mut values);
        match &self.data {
            Data::View(view) => view.copy_to(size_of::<T>(), out),
            _ => out.copy_from_slice(&self.bytes()),
        }
        Cow::Owned(values)
    }

    /// The same elements under another shape, or `None` if the counts differ.
    pub fn reshaped(&self, shape: &[i64]) -> Option<Self> {
        (element_count(shape)? == self.len).then(|| Self { shape: shape.into(), ..self.clone() })
    }

    /// The same bytes as another element type, or `None` if the widths differ.
    pub fn reinterpreted(&self, dtype: DType) -> Option<Self> {
        (dtype.size() == self.dtype.size()).then(|| Self { dtype, ..self.clone() })
    }

    /// Axis `i` of the result is axis `permutation[i]` of this tensor. Nothing is copied.
    /// `None` if `permutation` is not one.
    pub fn transposed(&self, permutation: &[usize]) -> Option<Self> {
        let rank = self.rank();
        if permutation.len() != rank || !(0..rank).all(|axis| permutation.contains(&axis)) {
            return None;
        }
        let shape: Shape = permutation.iter().map(|&axis| self.shape[axis]).collect();
        let keeps_order = permutation.iter().filter(|&&axis| self.shape[axis] > 1).is_sorted();
        if self.is_empty() || self.is_splat() || keeps_order {
            return self.reshaped(&shape);
        }
        let data = match &self.data {
            Data::View(view) if view.has_shape(&self.shape) => {
                Data::View(Arc::new(view.permuted(permutation)))
            }
            Data::Strings(strings) => {
                let order = View::of(Bytes::new(), &self.shape).permuted(permutation);
                Data::Strings((0..self.len).map(|i| strings[order.offset(i)].clone()).collect())
            }
            _ => Data::View(Arc::new(View::of(self.bytes(), &self.shape).permuted(permutation))),
        };
        Some(Self { dtype: self.dtype, shape, len: self.len, data })
    }

    /// A copy that keeps no larger buffer or mapping alive.
    pub fn detached(&self) -> Self {
        let copy = |bytes: &Bytes| Bytes::copy_from_slice(bytes);
        let data = match &self.data {
            Data::Splat(bytes) => Data::Splat(bytes.clone()),
            Data::Strings(strings) => Data::Strings(strings.iter().map(copy).collect()),
            Data::Dense(_) | Data::View(_) => Data::Dense(copy(&self.bytes())),
        };
        Self { data, shape: self.shape.clone(), ..*self }
    }
}

/// Bitwise equality, so a NaN equals itself and the two zeros differ.
impl PartialEq for Tensor {
    fn eq(&self, other: &Self) -> bool {
        if self.dtype != other.dtype || self.shape != other.shape {
            return false;
        }
        match (&self.data, &other.data) {
            (Data::Splat(a), Data::Splat(b)) => a == b,
            (Data::Splat(_), _) | (_, Data::Splat(_)) => false,
            (Data::Strings(a), Data::Strings(b)) => a == b,
            (Data::Dense(a), Data::Dense(b)) => a.as_ptr() == b.as_ptr() || a == b,
            (Data::View(a), Data::View(b)) if a.is_same(b) => true,
            _ => self.bytes() == other.bytes(),
        }
    }
}

impl Eq for Tensor {}

/// Hashes a sample of the elements, so that hashing a mapped weight touches few of its pages.
impl Hash for Tensor {
    fn hash<H: Hasher>(&self, state: &mut H) {
        const WHOLE: usize = 256;
        const RUN: usize = 32;
        self.dtype.hash(state);
        self.shape.hash(state);
        let mut sample = |index: usize| state.write(self.element(index));
        if self.is_splat() {
            sample(0);
        } else if self.len <= WHOLE {
            (0..self.len).for_each(sample);
        } else {
            let starts = [0, self.len / 2, self.len - RUN];
            starts.into_iter().flat_map(|start| start..start + RUN).for_each(sample);
        }
    }
}

impl fmt::Debug for Tensor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}{:?}", self.dtype, self.shape)?;
        let shown = 0..self.len.min(16);
        f.debug_list().entries(shown.filter_map(|index| self.float_at(index))).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_elements_are_stored_once() {
        let tensor = Tensor::from_vec(&[2, 2], vec![7i32; 4]);
        assert!(tensor.is_splat());
        let huge = tensor.splat_to(&[1 << 20, 1 << 20]).unwrap();
        assert_eq!((huge.stored_len(), huge.int_at(1 << 39)), (4, Some(7)));
    }

    #[test]
    fn sizes_are_checked() {
        let bytes = Bytes::from_static(&[1, 2]);
        assert!(Tensor::from_bytes(DType::I8, &[i64::MAX / 3 + 1, 6], bytes.clone()).is_err());
        assert!(Tensor::from_bytes(DType::I8, &[-1, -2], bytes).is_err());
    }

    #[test]
    fn views_are_written_as_they_read() {
        for shape in [[130, 3, 1100], [65, 2000, 1], [2, 70, 129]] {
            let tensor =
                Tensor::from_vec(&shape, Vec::from_iter(0..shape.iter().product::<i64>() as i32));
            for permutation in [[2, 0, 1], [1, 0, 2], [0, 2, 1], [2, 1, 0], [1, 2, 0]] {
                let (view, mut written) = (tensor.transposed(&permutation).unwrap(), Vec::new());
                view.write_to(&mut written).unwrap();
                assert!(written.chunks(4).enumerate().all(|(index, x)| x == view.element(index)));
                assert!(written == view.bytes());
            }
        }
    }

    #[test]
    fn views_compose_and_equal_their_dense_form() {
        let tensor = Tensor::from_vec(&[3, 40, 35], (0..4200).collect::<Vec<i32>>());
        for permutation in [[2, 0, 1], [1, 0, 2], [0, 2, 1], [2, 1, 0]] {
            let view = tensor.transposed(&permutation).unwrap();
            let one_by_one = (0..4200).map(|i| view.int_at(i).unwrap() as i32).collect();
            assert_eq!(view, Tensor::from_vec::<i32>(view.shape(), one_by_one));
        }
        let there = tensor.transposed(&[2, 0, 1]).unwrap();
        assert_eq!(there.int_at(1), Some(35));
        assert_eq!(there.transposed(&[1, 2, 0]).unwrap(), tensor);
    }
}
