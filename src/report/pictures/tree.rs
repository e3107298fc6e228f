//! Draws a tree with its leaves from left to right, and each parent over the middle of its children.

use maud::{Markup, html};

use super::canvas::Block;
use super::style::LINE;

/// One node. A tree lists each after its parent, and siblings from left to right.
pub(super) struct Twig {
    pub parent: Option<usize>,
    /// The room that it takes, whose top middle is its point.
    pub size: [i32; 2],
    /// Drawn around its point.
    pub body: Markup,
    /// Of the edge from its parent, if that is to stand out.
    pub colour: Option<String>,
}

/// The picture, and the point of each node in it.
pub(super) fn draw(twigs: &[Twig], level: i32) -> (Block, Vec<[i32; 2]>) {
    let mut children = vec![Vec::new(); twigs.len()];
    let mut points = vec![[0, 0]; twigs.len()];
    for (index, twig) in twigs.iter().enumerate() {
        if let Some(parent) = twig.parent {
            children[parent].push(index);
            points[index][1] = points[parent][1] + level;
        }
    }
    let mut right = 0;
    for index in (0..twigs.len()).filter(|&index| children[index].is_empty()) {
        points[index][0] = right + twigs[index].size[0] / 2;
        right += twigs[index].size[0];
    }
    for (index, below) in children.iter().enumerate().rev().filter(|(_, below)| !below.is_empty()) {
        // The middle child, if there is one, keeps a spine straight.
        points[index][0] =
            (points[below[below.len() / 2]][0] + points[below[(below.len() - 1) / 2]][0]) / 2;
    }
    let overhang = twigs
        .iter()
        .zip(&points)
        .map(|(twig, point)| twig.size[0] / 2 - point[0])
        .fold(0, i32::max);
    for point in &mut points {
        point[0] += overhang;
    }
    let size = twigs.iter().zip(&points).fold([0, 0], |[width, height], (twig, [x, y])| {
        [width.max(x + twig.size[0] / 2 + 1), height.max(y + twig.size[1])]
    });
    let body = html! {
        @for (twig, [x, y]) in twigs.iter().zip(&points) {
            @if let Some(parent) = twig.parent {
                @let style = twig.colour.as_ref().map_or(LINE.into(), |colour| format!("stroke:{colour};stroke-width:3"));
                line x1=(points[parent][0]) y1=(points[parent][1] + twigs[parent].size[1]) x2=(x) y2=(y) style=(style) {}
            }
        }
        @for (twig, [x, y]) in twigs.iter().zip(&points) { g transform={"translate(" (x) " " (y) ")"} { (twig.body) } }
    };
    (Block { size, body }, points)
}
