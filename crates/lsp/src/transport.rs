//! Messages over a pair of streams. Unlike `lsp_server`'s own, it survives a text that is not
//! valid Unicode, which an editor's buffer may hold.

use std::io::{self, BufRead, Read, Write};
use std::thread;

use casuist_report::{Error, Result};
use crossbeam_channel::unbounded;
use lsp_server::{Connection, Message};

/// Runs `work` on a connection over the streams, and writes all that it sent before returning.
pub fn over_streams<T>(
    mut input: impl BufRead + Send + 'static,
    mut output: impl Write + Send + 'static,
    work: impl FnOnce(&Connection) -> Result<T>,
) -> Result<T> {
    let ((incoming, receiver), (sender, outgoing)) = (unbounded(), unbounded::<Message>());
    let (failed, failure) = unbounded();
    // It is never joined, since a client may keep its end open after `exit`.
    thread::spawn(move || {
        let mut next =
            || read(&mut input).unwrap_or_else(|error| failed.send(error).ok().and(None));
        std::iter::from_fn(&mut next).try_for_each(|message| incoming.send(message).ok())
    });
    let writer = thread::spawn(move || outgoing.iter().try_for_each(|it| it.write(&mut output)));
    let result = work(&Connection { sender, receiver });
    // A client that has left needs no more.
    let _ = writer.join();
    match failure.try_recv() {
        Ok(error) => Err(Error::new(format!("the client does not speak the protocol: {error}"))),
        Err(_) => result,
    }
}

/// `None` at the end of the input.
fn read(input: &mut impl BufRead) -> io::Result<Option<Message>> {
    let (mut length, mut line) = (None, String::new());
    loop {
        line.clear();
        if input.read_line(&mut line)? == 0 {
            return Ok(None);
        }
        match line.split_once(':') {
            Some((name, value)) if name.eq_ignore_ascii_case("Content-Length") => {
                length = value.trim().parse().ok()
            }
            Some(_) => {}
            None => break,
        }
    }
    let length = length.ok_or_else(|| io::Error::other("a message has no `Content-Length`"))?;
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body)?;
    let body = String::from_utf8_lossy(&body);
    let message = serde_json::from_str(&body);
    Ok(Some(message.or_else(|_| serde_json::from_str(&without_lone_surrogates(&body)))?))
}

/// The replacement character is one UTF-16 code unit too, so no position moves.
fn without_lone_surrogates(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut mended, mut rest) = (String::new(), json);
    while let Some(at) = rest.find('\\') {
        let (before, escape) = rest.split_at(at);
        let (length, is_lone) = match (unit(escape), escape.get(6..).and_then(unit)) {
            (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => (12, false),
            (Some(0xD800..0xE000), _) => (6, true),
            _ => (if escape.starts_with("\\\\") { 2 } else { 1 }, false),
        };
        mended.extend([before, if is_lone { "\u{FFFD}" } else { &escape[..length] }]);
        rest = &escape[length..];
    }
    mended + rest
}
