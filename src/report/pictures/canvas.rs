//! What all pictures share: their frame, and laying parts side by side.

use maud::{Markup, PreEscaped, html};

use super::style::{SMALL, START, shade};

const GAP: i32 = 16;

/// Part of a picture, drawn from its top left corner, in pixels.
pub(super) struct Block {
    pub size: [i32; 2],
    pub body: Markup,
}

impl Block {
    pub fn note(text: &str) -> Self {
        Self {
            size: [6 * text.chars().count() as i32 + 8, 14],
            body: html! { text style={(SMALL) (START)} x="4" y="10" { (text) } },
        }
    }

    /// The same with a key below it. Each entry is a sample of 24 by 12 pixels, and its meaning.
    pub fn with_key(self, entries: impl IntoIterator<Item = (Markup, String)>) -> Self {
        let (mut x, top, mut body) = (4, self.size[1] + 4, self.body.0);
        for (sample, meaning) in entries {
            body += &html! { g transform={"translate(" (x) " " (top) ")"} { (sample) text style={(SMALL) (START)} x="28" y="10" { (meaning) } } }.0;
            x += 40 + 6 * meaning.len() as i32;
        }
        Self { size: [self.size[0].max(x), top + 14], body: PreEscaped(body) }
    }

    /// The same with a key to probabilities, which are drawn in the [`shade`] of `scaled`.
    pub fn with_shades(self, scaled: fn(f64) -> f64) -> Self {
        let entry = |p: f64| {
            (html! { rect width="24" height="12" fill=(shade(scaled(p))) {} }, p.to_string())
        };
        self.with_key([0.05, 0.1, 0.3, 0.5, 0.9].map(entry))
    }
    /// Lays blocks out in rows of up to a width, or gives `None` if there are none.
    pub fn flow(blocks: impl IntoIterator<Item = Self>, width: i32) -> Option<Self> {
        let ([mut x, mut y], mut size, mut body) = ([0, 0], [0, 0], String::new());
        for block in blocks {
            if x > 0 && x + block.size[0] > width {
                [x, y] = [0, size[1] + GAP];
            }
            body += &html! { g transform={"translate(" (x) " " (y) ")"} { (block.body) } }.0;
            size = [size[0].max(x + block.size[0]), size[1].max(y + block.size[1])];
            x += block.size[0] + GAP;
        }
        (!body.is_empty()).then_some(Self { size, body: PreEscaped(body) })
    }
}

/// A finished picture.
pub struct Picture {
    /// Its kind, fit for a file's name.
    pub name: &'static str,
    /// What it shows.
    pub caption: &'static str,
    /// What gave the thing that it shows.
    pub(super) origin: String,
    pub(super) block: Block,
}

impl Picture {
    /// An SVG file that needs no other.
    pub fn file(&self) -> String {
        let [width, height] = self.block.size;
        let backdrop = html! { rect width=(width) height=(height) fill="#ffffff" stroke="none" {} };
        self.framed(backdrop).0 + "\n"
    }

    /// For a page.
    pub(in crate::report) fn inline(&self) -> Markup {
        self.framed(html! {})
    }

    fn framed(&self, head: Markup) -> Markup {
        let Block { size: [width, height], body } = &self.block;
        html! {
            svg xmlns="http://www.w3.org/2000/svg" class={"picture " (self.name)} role="img" aria-label=(self.caption)
                width=(width) height=(height) viewBox={"0 0 " (width) " " (height)} {
                (head)
                desc { (self.origin) " Drawn by sheetgram " (crate::VERSION) "." }
                g font-family="Helvetica, Arial, sans-serif" font-size="12" fill="#1d2430" stroke="none" text-anchor="middle" { (body) }
            }
        }
    }
}

/// Up to eight round numbers, evenly spaced up to `last`.
pub(super) fn ticks(last: usize) -> impl Iterator<Item = usize> {
    let mut steps = (0..).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_usize.pow(power)));
    let step = steps.find(|step| last / step <= 8).unwrap_or(1);
    (step..=last).step_by(step)
}
