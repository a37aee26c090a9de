//! Colour spaces and adjustments, on images whose last axis holds the channels.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{OpKind, Tensor, Value, sym};

use super::functions::Formula;
use crate::build::Build;

pub static FOR_FLOATS: &[(OpKind, Formula)] = &[
    (tf::AdjustContrastv2, |b, x| {
        let mean = b.op(tf::Mean, &[x[0], b.ints(&[-3, -2])]).attr(sym!("keep_dims"), true);
        let mean = b.infer(mean, x[0].ty().element());
        b.add(b.mul(b.sub(x[0], mean), x[1]), mean)
    }),
    (tf::AdjustHue, |b, x| {
        let [hue, _, value, chroma] = to_hsv(b, x[0]);
        to_rgb(b, b.add(hue, x[1]), value, chroma)
    }),
    (tf::AdjustSaturation, |b, x| {
        let [hue, saturation, value, _] = to_hsv(b, x[0]);
        let saturation = b.clamp(b.mul(saturation, x[1]), 0.0, b.like(hue, 1.0));
        to_rgb(b, hue, value, b.mul(saturation, value))
    }),
    (tf::HSVToRGB, |b, x| {
        let [hue, saturation, value] = channels(b, x[0]);
        to_rgb(b, hue, value, b.mul(saturation, value))
    }),
    (tf::RGBToHSV, |b, x| b.concat(&to_hsv(b, x[0])[..3], -1)),
];

fn channels(b: &Build<'_>, image: Value) -> [Value; 3] {
    [0, 1, 2].map(|channel| b.gather(image, b.ints(&[channel]), -1))
}

/// Hue, saturation, value and chroma.
fn to_hsv(b: &Build<'_>, image: Value) -> [Value; 4] {
    let [red, green, blue] = channels(b, image);
    let value = b.reduce(tf::Max, image, -1, true);
    let chroma = b.sub(value, b.reduce(tf::Min, image, -1, true));
    let sector = |from, to, start| b.plus(b.tf(tf::DivNoNan, &[b.sub(from, to), chroma]), start);
    let is_top = |channel| b.compare(tf::Equal, channel, value);
    let otherwise = b.select(is_top(green), sector(blue, red, 2.0), sector(red, green, 4.0));
    let hue = b.times(b.select(is_top(red), sector(green, blue, 0.0), otherwise), 1.0 / 6.0);
    let hue = b.sub(hue, b.tf(tf::Floor, &[hue]));
    [hue, b.tf(tf::DivNoNan, &[chroma, b.at_least(value, 0.0)]), value, chroma]
}

fn to_rgb(b: &Build<'_>, hue: Value, value: Value, chroma: Value) -> Value {
    let turned = b.add(b.times(hue, 6.0), b.tensor(Tensor::vector(&[5f32, 3.0, 1.0])));
    let sector = b.tf(tf::FloorMod, &[turned, b.like(hue, 6.0)]);
    let lack = b.tf(tf::Minimum, &[sector, b.sub(b.like(hue, 4.0), sector)]);
    b.sub(value, b.mul(chroma, b.clamp(lack, 0.0, b.like(hue, 1.0))))
}
