//! `rewarp layout`.

mod grid;
mod svg;
mod text;

use std::io::IsTerminal;
use std::path::PathBuf;
use std::sync::Arc;

use rewarp_ir::{Diagnostic, Type};
use rewarp_layout::{Cost, Layout, Level, Target, stored_bits};
use serde_json::{Value, json};

use super::Outcome;
use super::files::{self, IR_EXTENSIONS, Protected, RULE_EXTENSIONS};
use crate::Error;
use crate::library::error::Status;
use crate::library::{builtin, targets};

/// Shows which thread holds which element of a tensor, or prices a conversion
#[derive(clap::Args)]
pub(super) struct Args {
    /// A tensor type with its encoding written out
    #[arg(value_name = "TYPE")]
    source: String,
    /// Prices the conversion to this type
    #[arg(long, value_name = "TYPE")]
    to: Option<String>,
    /// The target to price for, such as cuda:90 [default: the first that has these layouts]
    #[arg(long)]
    target: Option<String>,
    /// Prints JSON: the bases, and with --to the price
    #[arg(long)]
    json: bool,
    /// Also draws the layouts in this SVG file
    #[arg(long, value_name = "OUT")]
    svg: Option<PathBuf>,
}

type Typed = (Type, Arc<Layout>);

pub(super) fn run(args: &Args) -> Outcome {
    let types = [&args.source].into_iter().chain(&args.to).map(|text| read(text));
    let types: Vec<Typed> = types.collect::<Result<_, _>>()?;
    let named = args.target.as_deref().map(targets::named).transpose()?;
    named.into_iter().try_for_each(|target| fits(&types, target))?;
    let conversion = match &types[..] {
        [from, to] => Some(convert(from, to, named.map_or_else(|| likeliest(&types), Ok)?)?),
        _ => None,
    };
    if let Some(path) = &args.svg {
        Protected::new([], &[IR_EXTENSIONS, RULE_EXTENSIONS]).check("--svg", path)?;
        let titled = Vec::from_iter(types.iter().map(|(ty, layout)| (ty.to_string(), &**layout)));
        files::write(path, |sink| sink.write_all(svg::svg(&titled).as_bytes()))?;
        if path.as_os_str() == files::STANDARD {
            return Ok(Status::Success);
        }
    }
    let layout = &types[0].1;
    let color = std::io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    files::print(&match conversion {
        _ if args.json => format!("{}\n", to_json(layout, conversion)),
        Some((target, cost)) => to_text(target, &cost),
        None => text::text(layout, color),
    })?;
    Ok(Status::Success)
}

fn read(text: &str) -> Result<Typed, Error> {
    let ty = Type::parse(text, &builtin::registry()).map_err(|error| {
        error.note("write a whole type, with no alias: `tensor<128xf32, #ttg.blocked<{...}>>`")
    })?;
    Ok((ty, targets::layouts().of(ty).map_err(|why| Error::new(why.to_string()))?))
}

fn fits(types: &[Typed], target: &dyn Target) -> Result<(), Error> {
    let checked = types.iter().try_for_each(|(ty, _)| targets::layouts().check_target(*ty, target));
    checked.map_err(|why| Error::new(why.to_string()))
}

fn likeliest(types: &[Typed]) -> Result<&'static dyn Target, Error> {
    targets::all().find(|&target| fits(types, target).is_ok()).ok_or_else(|| {
        let error = Diagnostic::error("no target has both of these layouts");
        error.note("`--target` says what one target lacks").into()
    })
}

fn convert<'t>(
    from: &Typed,
    to: &Typed,
    target: &'t dyn Target,
) -> Result<(&'t dyn Target, Cost), Error> {
    let refuse = |why| Error::new(format!("there is no conversion between these types: {why}"));
    from.1.converts_to(&to.1).map_err(|why| refuse(why.to_string()))?;
    let (had, wanted) = (from.0.element(), to.0.element());
    if had != wanted {
        return Err(refuse(format!("one holds {had} and the other {wanted}")));
    }
    let cost = target.convert(&from.1, &to.1, stored_bits(from.0));
    super::flag_shared_memory("the conversion", cost.shared_bytes, target);
    Ok((target, cost))
}

fn counts(cost: &Cost) -> [(&'static str, u64); 6] {
    [
        ("shared_bytes", cost.shared_bytes),
        ("barriers", cost.barriers),
        ("warp_syncs", cost.warp_syncs),
        ("shuffles", cost.shuffles),
        ("shared_stores", cost.shared_stores),
        ("shared_loads", cost.shared_loads),
    ]
}

fn to_json(layout: &Layout, conversion: Option<(&dyn Target, Cost)>) -> Value {
    let mut object =
        Value::from_iter(Level::ALL.map(|level| (level.name(), layout.coordinates(level))));
    if let Some((target, cost)) = conversion {
        object["target"] = json!(target.hardware().name);
        object["kind"] = json!(cost.kind().name());
        object["ns"] = json!(super::rounded(cost.ns));
        counts(&cost).into_iter().for_each(|(name, count)| object[name] = json!(count));
    }
    object
}

fn to_text(target: &dyn Target, cost: &Cost) -> String {
    let heads = [
        ("target", target.hardware().name.to_owned()),
        ("kind", cost.kind().name().to_owned()),
        ("ns", format!("{:.1}", cost.ns)),
    ];
    let rows = heads.into_iter().chain(counts(cost).map(|(name, count)| (name, count.to_string())));
    rows.map(|(name, value)| format!("{:<14} {value}\n", name.replace('_', " "))).collect()
}
