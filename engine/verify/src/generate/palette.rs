//! The types, shapes and layouts of one program. Draws tend to repeat earlier ones, since most
//! rules only fire, and many only go wrong, where things coincide.

use rewarp_ir::{Attr, DYNAMIC, FloatKind, Module, Symbol, Type, TypeKind};
use rewarp_layout::{Draw, Level, Matrices, Shape, Target};

use super::World;
use super::tape::Tape;
use super::vocabulary::Vocabulary;

/// Which compiler a program could come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Family {
    /// Arithmetic and control flow.
    Scalars,
    /// Also `tensor` and `linalg`, on shapes of any size.
    Tensors,
    /// Triton, on shapes that are powers of two.
    Kernels,
    /// Triton with layouts.
    Layouts,
}

impl Family {
    /// The plainest family that has this op, type or attribute.
    pub fn of(name: Symbol) -> Family {
        match name.dialect() {
            "tt" => Family::Kernels,
            "ttg" | "ttng" | "ttig" | "amdg" | "amdgpu" => Family::Layouts,
            "tensor" | "linalg" | "affine" | "memref" => Family::Tensors,
            dialect if dialect.starts_with("iree") => Family::Tensors,
            _ => Family::Scalars,
        }
    }

    pub fn is_triton(self) -> bool {
        self >= Family::Kernels
    }
}

/// What the layouts of a program have to fit.
#[derive(Clone, Copy)]
pub(crate) struct Gpu {
    pub target: &'static dyn Target,
    pub lanes: u32,
    pub warps: u32,
}

impl Gpu {
    pub fn module_attributes(self) -> String {
        let (Gpu { lanes, warps, .. }, name) = (self, self.target.hardware().name);
        format!(
            r#""ttg.num-ctas" = 1 : i32, "ttg.num-warps" = {warps} : i32, "ttg.threads-per-warp" = {lanes} : i32, ttg.target = "{name}""#
        )
    }
}

pub(super) struct Palette<'a> {
    pub tape: &'a mut Tape,
    pub world: &'a World<'a>,
    pub vocabulary: &'a Vocabulary,
    pub family: Family,
    pub gpu: Option<Gpu>,
    sizes: Vec<i64>,
    elements: Vec<Type>,
    /// Types that stand for their shape alone.
    models: Vec<Type>,
    encodings: Vec<(usize, Attr)>,
    /// With their rank and the width of their operands.
    products: Vec<((usize, u32), Matrices)>,
    /// The scalar constants so far.
    pub numbers: Vec<Attr>,
}

pub(super) fn pointer_to(pointee: Type) -> Type {
    Type::dialect("tt.ptr", &[Attr::of_type(pointee)])
}

pub(super) fn is_memref(ty: Type) -> bool {
    matches!(ty.kind(), TypeKind::MemRef { .. })
}

pub(super) fn tensor(shape: &[i64], element: Type) -> Type {
    Type::tensor(shape, element, None)
}

impl<'a> Palette<'a> {
    pub fn new(
        tape: &'a mut Tape,
        world: &'a World<'a>,
        vocabulary: &'a Vocabulary,
        family: Family,
    ) -> Self {
        let (sizes, elements, models, encodings, products, numbers) = Default::default();
        Palette {
            tape,
            world,
            vocabulary,
            family,
            gpu: None,
            sizes,
            elements,
            models,
            encodings,
            products,
            numbers,
        }
    }

    /// Chooses a GPU, for a program with layouts.
    pub fn choose_gpu(&mut self) -> Option<Gpu> {
        let is_hinted = |target: &&dyn Target| {
            self.vocabulary.hints.targets.iter().any(|name| name.text == target.hardware().name)
        };
        let hinted: Vec<_> = self.world.targets.iter().copied().filter(is_hinted).collect();
        let target =
            self.tape.choose(if hinted.is_empty() { self.world.targets } else { &hinted })?;
        let (mut lanes, mut warps) =
            (target.hardware().warp_sizes[0], self.tape.pick(&[4, 1, 2, 4, 8]));
        if let Some(layout) =
            self.vocabulary.types.iter().find_map(|&ty| self.world.layouts.of(ty).ok())
        {
            (lanes, warps) = (layout.count(Level::Lane), layout.count(Level::Warp));
        }
        self.gpu = Some(Gpu { target, lanes, warps });
        self.gpu
    }

    /// Takes over the types of a program that is to be changed.
    pub fn learn(&mut self, module: &Module, target: Option<&'static dyn Target>) {
        for op in module.walk(module.root()) {
            let arguments = module.nested_blocks(op).flat_map(|block| module.arguments(block));
            for ty in module.results(op).iter().chain(arguments).map(|&value| module.ty(value)) {
                if ty.element().bit_width().is_some() {
                    remember(&mut self.elements, ty.element());
                }
                let Some(shape) = ty.shape().filter(|_| ty.is_tensor()) else { continue };
                shape.iter().for_each(|&size| remember(&mut self.sizes, size));
                remember(&mut self.models, tensor(shape, Type::bool()));
                if let (Ok(layout), Some(encoding)) = (self.world.layouts.of(ty), ty.encoding()) {
                    let (lanes, warps) = (layout.count(Level::Lane), layout.count(Level::Warp));
                    self.gpu = self.gpu.or(target.map(|target| Gpu { target, lanes, warps }));
                    self.family = Family::Layouts;
                    remember(&mut self.encodings, (shape.len(), encoding));
                }
            }
        }
    }

    /// A value for each option that the hints vary.
    pub fn settings(&mut self) -> Vec<(&'a str, &'a str)> {
        let settings = self.vocabulary.hints.settings.iter();
        settings
            .filter_map(|(name, values)| {
                Some((name.as_str(), values.get(self.tape.below(values.len()))?.as_str()))
            })
            .collect()
    }

    /// An integer or float type that has not been preferred for having been drawn before.
    pub fn fresh_element(&mut self) -> Type {
        use FloatKind::*;
        let mentioned = self
            .vocabulary
            .types
            .iter()
            .map(|ty| ty.element())
            .filter(|ty| ty.bit_width().is_some());
        let mentioned = self.tape.choose(&mentioned.collect::<Vec<_>>());
        let hinted = self.tape.choose(&self.vocabulary.hints.elements);
        let odd = usize::from(!self.family.is_triton());
        let (int, float) = (Type::int, Type::float);
        let odd_width = self.tape.pick(&[3, 5, 7, 2, 6, 12, 13, 24, 31, 33, 48, 63]);
        let usual = self.tape.weighted(&[
            (8, int(32)),
            (12, float(F32)),
            (6, int(8)),
            (6, float(F16)),
            (3, int(64)),
            (2, int(16)),
            (2, int(1)),
            (3, float(BF16)),
            (3, float(F64)),
            (1, float(F8E5M2)),
            (1, float(F8E4M3FN)),
            (2 * odd, Type::index()),
            (odd, int(4)),
            (3 * odd, int(odd_width)),
            (odd * usize::from(self.family == Family::Scalars), int(128)),
        ]);
        match self.tape.below(8) {
            0..6 => hinted,
            6 => hinted.or(mentioned),
            _ => mentioned,
        }
        .unwrap_or(usual)
    }

    pub fn element(&mut self) -> Type {
        let earlier = self.tape.choose(&self.elements).filter(|_| !self.tape.one_in(3));
        earlier.unwrap_or_else(|| self.fresh_element())
    }

    /// Makes later draws likelier to be like `ty`.
    pub fn prefer(&mut self, ty: Type) {
        if ty.element().bit_width().is_some_and(|width| width > 1) {
            remember(&mut self.elements, ty.element());
        }
        if ty.is_tensor() || ty.dialect_name().is_none() && !is_memref(ty) {
            remember(&mut self.models, ty.with_encoding(None).with_element(Type::bool()));
        }
    }

    /// The size of a dimension, which may be dynamic.
    pub fn size(&mut self) -> i64 {
        if let Some(size) = self.tape.choose(&self.sizes).filter(|_| self.tape.one_in(2)) {
            return size;
        }
        let usual: &[i64] = match self.family {
            Family::Scalars => &[4, 2, 3, 1, 4, 2],
            Family::Tensors => &[4, 2, 3, 8, 6, 5, 1, 12, 7, 9, 16, 24, 70, 128, DYNAMIC, DYNAMIC],
            Family::Kernels => &[4, 2, 8, 4, 16, 1],
            Family::Layouts => &[16, 32, 8, 64, 16, 32, 4, 128, 2, 1],
        };
        let is_size = |size: &i64| {
            (1..=256).contains(size) && (!self.family.is_triton() || size.count_ones() == 1)
        };
        let mentioned =
            self.tape.choose(&self.vocabulary.ints).filter(is_size).filter(|_| self.tape.one_in(4));
        let hinted =
            self.tape.choose(&self.vocabulary.hints.sizes).filter(|_| !self.tape.one_in(8));
        let size = hinted.or(mentioned).unwrap_or(self.tape.pick(usual));
        remember(&mut self.sizes, size);
        size
    }

    pub fn static_size(&mut self) -> i64 {
        Some(self.size()).filter(|&size| size != DYNAMIC).unwrap_or(4)
    }

    pub fn rank(&mut self) -> usize {
        let usual = match self.family {
            Family::Scalars => self.tape.pick(&[1, 1, 2]),
            _ => self.tape.pick(&[2, 1, 2, 2, 1, 3]),
        };
        self.tape
            .choose(&self.vocabulary.hints.ranks)
            .filter(|_| !self.tape.one_in(8))
            .unwrap_or(usual)
    }

    /// A shape that is quick to run.
    pub fn shape(&mut self, rank: usize) -> Vec<i64> {
        let most = if self.vocabulary.hints.sizes.is_empty() { 1 << 11 } else { 1 << 16 };
        let mut shape: Vec<_> = (0..rank).map(|_| self.size()).collect();
        while shape.iter().fold(1i64, |count, &size| count.saturating_mul(size.max(1))) > most {
            shape.iter_mut().max().into_iter().for_each(|size| *size /= 2);
        }
        shape
    }

    /// A scalar, tensor or vector type of any element.
    pub fn model(&mut self) -> Type {
        if let Some(model) = self.tape.choose(&self.models).filter(|_| !self.tape.one_in(3)) {
            return model;
        }
        let scalars = if self.family == Family::Scalars { 12 } else { 2 };
        let (form, rank) = (self.tape.below(16), self.rank());
        let shape = self.shape(rank);
        match form {
            _ if form < scalars && self.vocabulary.hints.ranks.is_empty() => Type::bool(),
            15 if self.family == Family::Scalars => Type::vector(&shape, Type::bool()),
            _ => tensor(&shape, Type::bool()),
        }
    }

    fn with_draw<T>(&mut self, draw: impl FnOnce(&mut Draw) -> Option<T>) -> Option<T> {
        let Gpu { target, lanes, warps } = self.gpu?;
        draw(&mut Draw { target, lanes, warps, choose: &mut |bound| self.tape.below(bound) })
    }

    /// A layout for the tensor type `ty` that `wanted` accepts, if one turns up.
    pub fn encoding(&mut self, ty: Type, wanted: impl Fn(Attr) -> bool) -> Option<Attr> {
        const ATTEMPTS: usize = 24;
        let (layouts, shape) =
            (self.world.layouts, Shape::new(ty.shape()?).ok().filter(|shape| shape.rank() > 0)?);
        let rank = shape.rank();
        let earlier: Vec<_> =
            self.encodings.iter().filter(|known| known.0 == rank).map(|known| known.1).collect();
        let encoding = (0..ATTEMPTS).find_map(|_| {
            let repeated = self.tape.choose(&earlier).filter(|_| self.tape.one_in(2));
            let encoding =
                repeated.or_else(|| self.with_draw(|draw| Some(draw.encoding(layouts, &shape))))?;
            (wanted(encoding) && layouts.of(ty.with_encoding(encoding)).is_ok()).then_some(encoding)
        })?;
        remember(&mut self.encodings, (rank, encoding));
        Some(encoding)
    }

    pub fn blocked(&mut self, rank: usize) -> Option<Attr> {
        self.with_draw(|draw| Some(draw.blocked(rank)))
    }

    /// The layouts of a product on the matrix units: those drawn for `result`, if that is given.
    pub fn product(&mut self, rank: usize, bits: u32, result: Option<Attr>) -> Option<Matrices> {
        let fits = |(kind, known): &&(_, Matrices)| {
            *kind == (rank, bits) && result.is_none_or(|result| result == known.result)
        };
        let earlier = self.products.iter().find(fits).map(|known| known.1);
        if result.is_some() || earlier.is_some() && !self.tape.one_in(3) {
            return earlier;
        }
        let layouts = self.world.layouts;
        let matrices = self.with_draw(|draw| draw.matrices(layouts, rank, bits))?;
        self.products.push(((rank, bits), matrices));
        remember(&mut self.encodings, (rank, matrices.result));
        Some(matrices)
    }
}

pub(super) fn remember<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}
