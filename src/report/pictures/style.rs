//! How marks look. Each element carries its own style with colours in hexadecimal, since many
//! programs that read SVG know neither style sheets nor `hsl()`.

pub(super) const START: &str = "text-anchor:start;";
pub(super) const END: &str = "text-anchor:end;";
pub(super) const SMALL: &str = "font-size:10px;fill:#566072;";
pub(super) const BOLD: &str = "font-weight:bold;";
pub(super) const OUTLINE: &str = "stroke:#39424f;";
pub(super) const LINE: &str = "fill:none;stroke:#7b8595;stroke-width:1.5;";
pub(super) const GRID: &str = "fill:none;stroke:#dfe3e9;";

/// How a bridge or a pair of strands compares with the other side.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Verdict {
    /// There is no truth.
    None,
    /// The structure lacks one of its residues.
    Unobserved,
    /// The two strands are rightly paired, but no register was predicted.
    Paired,
    Right,
    /// The two strands pair, but in another register.
    Shifted,
    Missed,
    Wrong,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::None => "",
            Self::Unobserved => "unobserved",
            Self::Paired => "paired",
            Self::Right => "right",
            Self::Shifted => "shifted",
            Self::Missed => "missed",
            Self::Wrong => "wrong",
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Unobserved => "not in the structure",
            Self::Paired => "right, no register",
            Self::Shifted => "shifted register",
            _ => self.name(),
        }
    }

    /// Okabe and Ito's colours, which the colour-blind tell apart. Only errors have strong ones.
    pub fn colour(self) -> &'static str {
        match self {
            Self::None => "#39424f",
            Self::Unobserved => "#b4bac4",
            Self::Paired | Self::Right => "#66c5ab",
            Self::Shifted => "#e69f00",
            Self::Missed => "#7a3fbf",
            Self::Wrong => "#d7191c",
        }
    }

    /// The style of a bond. An error is thick however unlikely it was, so that it is seen first.
    pub fn bond(self, probability: Option<f64>) -> String {
        let (width, dashes) = match self {
            Self::None => (2.5, ""),
            Self::Unobserved => (1.5, "stroke-dasharray:2,2;"),
            Self::Paired => (2.5, "stroke-dasharray:2,3;"),
            Self::Right => (2.0, ""),
            Self::Shifted => (4.5, "stroke-dasharray:9,2;"),
            Self::Missed => (4.5, "stroke-dasharray:4,2;"),
            Self::Wrong => (5.0, ""),
        };
        let opacity = probability.filter(|_| self == Self::None).map_or(1.0, |p| 0.2 + 0.8 * p);
        let colour = self.colour();
        format!(
            "fill:none;stroke:{colour};stroke-width:{width};stroke-opacity:{opacity:.1};{dashes}"
        )
    }
}

/// From blue for the first of some things to red for the last, with a lightness in percent.
pub(super) fn rainbow(index: usize, count: usize, lightness: u8) -> String {
    const SATURATION: f64 = 0.7;
    let hue = (230 - 230 * index / count.saturating_sub(1).max(1)) as f64;
    let lightness = f64::from(lightness) / 100.0;
    let [red, green, blue] = [0.0, 8.0, 4.0].map(|offset| {
        let hour = (offset + hue / 30.0) % 12.0;
        let swing = (hour - 3.0).min(9.0 - hour).clamp(-1.0, 1.0);
        (255.0 * (lightness - SATURATION * lightness.min(1.0 - lightness) * swing)).round() as u8
    });
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// From white to dark blue, in tenths of a probability.
pub(super) fn shade(probability: f64) -> &'static str {
    const SHADES: [&str; 10] = [
        "#f1f5fa", "#dce8f4", "#c3d9ee", "#a5c8e4", "#82b3d9", "#609dcc", "#3d7fb8", "#2a69a6",
        "#18528f", "#0a3a73",
    ];
    SHADES[((probability * 10.0) as usize).min(9)]
}
