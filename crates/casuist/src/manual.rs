//! `casuist completions` and `casuist man`.

use std::io;

use clap::CommandFactory;
use clap_mangen::Man;

use crate::cli::Cli;

pub fn completions(shell: clap_complete::Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "casuist", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

/// One page, with a section for each command.
pub fn man() -> String {
    type Section = fn(&Man, &mut dyn io::Write) -> io::Result<()>;
    let render = |man: &Man, sections: &[Section]| {
        let mut roff = Vec::new();
        for section in sections {
            section(man, &mut roff).expect("writing to memory does not fail");
        }
        String::from_utf8_lossy(&roff).into_owned()
    };
    let program = Cli::command();
    let opening: [Section; 5] = [
        Man::render_title,
        Man::render_name_section,
        Man::render_synopsis_section,
        Man::render_description_section,
        Man::render_options_section,
    ];
    let mut page = render(&Man::new(program.clone()), &opening);
    page += &render(&Man::new(program.clone()), &[Man::render_extra_section])
        .replace(".SH EXTRA", ".SH \"EXIT STATUS\"");
    for command in program.get_subcommands() {
        let name = format!("casuist {}", command.get_name());
        let man = Man::new(command.clone().bin_name(&name).disable_help_flag(true));
        let mut sections: Vec<Section> =
            vec![Man::render_synopsis_section, Man::render_description_section];
        if command.get_arguments().next().is_some() {
            sections.push(Man::render_options_section);
        }
        sections.push(Man::render_extra_section);
        let body = render(&man, &sections).replace(".SH EXTRA", ".PP").replace(".SH ", ".SS ");
        page += &format!(".SH \"{}\"\n{body}", name.to_uppercase());
    }
    page
}
