//! Files and arguments as people save and type them.

pub mod json;
pub mod suite;

use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use casuist_core::text::{as_spelt_on_disk, composed};
use casuist_core::{Diagnostic, Location, Source, SourceKind, text};

use crate::exit::{Error, Result};

/// The path of a file that exists, or an error that suggests the nearest name.
pub fn existing_file(path: &Path) -> Result<PathBuf> {
    let path = as_spelt_on_disk(path);
    match path.metadata() {
        Ok(metadata) if metadata.is_dir() => {
            Err(Error::new(format!("`{}` is a folder, not a file", path.display())))
        }
        Ok(_) => Ok(path),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let neighbours = path.parent().map(text::names_in).unwrap_or_default();
            Err(Diagnostic::new(format!("there is no file `{}`", path.display()))
                .suggesting(&name, neighbours.iter().map(String::as_str))
                .into())
        }
        Err(error) => Err(Error::io("read", &path, &error)),
    }
}

/// One JSON value takes up to a hundred times its size in memory.
const MAX_VALUE_BYTES: usize = 16 << 20;
/// A place in a text is a 32-bit offset.
const MAX_FILE_BYTES: usize = 4000 << 20;

/// A text file that is one value; `-` is standard input.
pub fn read_file(path: &Path) -> Result<Arc<Source>> {
    read_up_to(path, MAX_VALUE_BYTES)
}

/// A text file of many values, or a report.
pub fn read_long_file(path: &Path) -> Result<Arc<Source>> {
    read_up_to(path, MAX_FILE_BYTES)
}

fn read_up_to(path: &Path, most: usize) -> Result<Arc<Source>> {
    let unreadable = |error| Error::io("read", path, &error);
    let (reader, size, name): (Box<dyn Read>, _, _) = if path == Path::new("-") {
        (Box::new(std::io::stdin()), 0, "standard input".to_owned())
    } else {
        let file = std::fs::File::open(existing_file(path)?).map_err(unreadable)?;
        let size = file.metadata().map_err(unreadable)?.len();
        (Box::new(file), size, path.display().to_string())
    };
    let too_large =
        || Error::new(format!("cannot read `{name}`: it is larger than {} MB", most >> 20));
    let size = usize::try_from(size).ok().filter(|&size| size <= most).ok_or_else(too_large)?;
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size).map_err(|error| unreadable(error.into()))?;
    if reader.take(most as u64 + 1).read_to_end(&mut bytes).map_err(unreadable)? > most {
        return Err(too_large());
    }
    let text = text::decode(bytes, &name)?;
    Ok(Arc::new(Source::new(name, text, SourceKind::File)))
}

pub fn locate(source: &Arc<Source>, span: Range<usize>) -> Location {
    Location { source: source.clone(), start: span.start as u32, end: span.end as u32 }
}
