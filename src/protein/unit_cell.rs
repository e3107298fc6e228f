//! The periodic box of a simulation.

use super::Point;

/// In ångströms. A smaller box is a placeholder, as in structures from NMR.
const SHORTEST_EDGE: f32 = 3.6;

/// A box that repeats in all directions.
#[derive(Clone, Copy, Debug)]
pub struct UnitCell {
    /// The first lies along x, and the second in the plane of x and y.
    edges: [Point; 3],
}

impl UnitCell {
    /// Takes a, b and c in ångströms, then α, β and γ in degrees.
    pub fn new([a, b, c, alpha, beta, gamma]: [f32; 6]) -> Option<Self> {
        let [cos_alpha, cos_beta, cos_gamma] =
            [alpha, beta, gamma].map(|angle| angle.to_radians().cos());
        let sin_gamma = gamma.to_radians().sin();
        let y = (cos_alpha - cos_beta * cos_gamma) / sin_gamma;
        let z = (1.0 - cos_beta.powi(2) - y.powi(2)).sqrt();
        let edges =
            [[a, 0.0, 0.0], [b * cos_gamma, b * sin_gamma, 0.0], [c * cos_beta, c * y, c * z]];
        (0..3).all(|axis| edges[axis][axis] > SHORTEST_EDGE).then_some(Self { edges })
    }

    /// The periodic image of `atom` that is nearest to `other`.
    pub fn nearest_image(&self, other: Point, mut atom: Point) -> Point {
        for (axis, edge) in self.edges.iter().enumerate().rev() {
            let boxes = ((atom[axis] - other[axis]) / edge[axis]).round();
            atom = std::array::from_fn(|along| atom[along] - boxes * edge[along]);
        }
        atom
    }
}
