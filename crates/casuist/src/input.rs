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

/// A text file; `-` is standard input.
pub fn read_file(path: &Path) -> Result<Arc<Source>> {
    let mut bytes = Vec::new();
    let name = if path == Path::new("-") {
        std::io::stdin().read_to_end(&mut bytes).map_err(|e| Error::io("read", path, &e))?;
        "standard input".to_owned()
    } else {
        bytes = std::fs::read(existing_file(path)?).map_err(|e| Error::io("read", path, &e))?;
        path.display().to_string()
    };
    let text = text::decode(bytes, &name)?;
    Ok(Arc::new(Source::new(name, text, SourceKind::File)))
}

pub fn locate(source: &Arc<Source>, span: Range<usize>) -> Location {
    Location { source: source.clone(), start: span.start as u32, end: span.end as u32 }
}
