//! Inferring project.json: what the project is called and what it is.

use super::evidence::Evidence;
use super::packages::Package;
use super::purpose::{README_NAMES, is_informative};
use crate::base::text::pattern;
use crate::context::format::types::{Member, NO_DESCRIPTION, Project};
use crate::index::Index;
use crate::scan::manifest::Ecosystem;

pub(super) fn infer(evidence: &Evidence<'_>) -> Project {
    let main = evidence.main_package();
    // Another manifest at the root may fill the gaps in the main one.
    let packages: Vec<&Package> = main.into_iter().chain(evidence.root_packages()).collect();
    let first_given = |field: fn(&Package) -> &Option<String>| {
        packages.iter().find_map(|package| field(package).clone())
    };
    let repository =
        first_given(|package| &package.repository).map(|url| without_credentials(&url));
    let name = packages
        .iter()
        .find_map(|package| short_name(package))
        .or_else(|| name_in_url(repository.as_deref()?))
        .filter(|name| !name.is_empty())
        .map(str::to_owned);
    let description = first_given(|package| &package.description)
        .filter(|text| !is_placeholder(text))
        .or_else(|| readme_summary(evidence.index))
        .or_else(|| evidence.flagship_package()?.description.clone())
        .unwrap_or_else(|| NO_DESCRIPTION.to_owned());
    let authors = main.into_iter().flat_map(|package| &package.authors);
    Project {
        name,
        description: Some(description),
        project_version: first_given(|package| &package.version),
        license: first_given(|package| &package.license),
        homepage: first_given(|package| &package.homepage),
        team: authors.filter_map(|author| parse_member(author)).collect(),
        repository,
        ..Project::default()
    }
}

/// Returns a package's name. That of the Go module `example.com/shop/v2` is `shop`, and so is that of
/// Maven's `shop-parent`.
pub(super) fn short_name(package: &Package) -> Option<&str> {
    let name = package.name.as_deref()?;
    match package.ecosystem {
        Ecosystem::Go => name.rsplit('/').find(|segment| !pattern!(r"^v\d+$").is_match(segment)),
        Ecosystem::Jvm => Some(name.trim_end_matches("-parent")),
        _ => Some(name),
    }
}

/// Returns the `shop` of `https://example.com/team/shop.git`.
fn name_in_url(url: &str) -> Option<&str> {
    let (_, name) = url.trim_end_matches('/').trim_end_matches(".git").rsplit_once('/')?;
    Some(name)
}

/// Recognizes what generators write, and the description of a Maven parent that says only that.
fn is_placeholder(description: &str) -> bool {
    pattern!(r"(?i)add your description|^(the )?parent (project|pom)\b|^demo project for spring")
        .is_match(description)
}

fn readme_summary(index: &Index) -> Option<String> {
    let mut names = README_NAMES.into_iter().chain([
        "README",
        "README.adoc",
        "README.asciidoc",
        "README.markdown",
    ]);
    let summary = names.find_map(|name| index.outline(index.id(name)?).summary)?;
    is_informative(&summary).then_some(summary)
}

/// Reads `Name <email> (url)`, in which only the name is required.
fn parse_member(author: &str) -> Option<Member> {
    let name = author.split(['<', '(']).next().map(str::trim).filter(|name| !name.is_empty())?;
    let email = pattern!("<([^<>]+)>").captures(author).map(|found| found[1].to_owned());
    Some(Member { name: name.to_owned(), email, role: None })
}

/// Removes the `user:password@` from every HTTP URL in `text`.
pub(super) fn without_credentials(text: &str) -> String {
    pattern!(r"(https?://)[^/@\s]+@").replace_all(text, "$1").into_owned()
}
