//! Classifying a file by its path: whether it is searched, and as what.
//!
//! A file of an unknown type is taken for source, unless its name or its text shows otherwise.

use serde::{Deserialize, Serialize};

use super::languages::Language;
use crate::base::fs::RelPath;
use crate::base::text::is_listed;

const OTHER_SOURCE_EXTENSIONS: &str = "ada adb ads asm astro awk bat bzl cjsx clj cljc cljs \
    cmake cmd coffee cr cshtml css d ejs el elm erb erl f f90 f95 fish fs fsx gd gleam glsl gql \
    gradle graphql groovy haml hbs hcl hlsl hrl hs htm html j2 jinja jinja2 jl kts less lisp liquid \
    ml mli mojo nim nix nu pas pl pm prisma proto ps1 psm1 pug pxd pyx r razor re res rkt s sass \
    scm scss slim sol sql styl sv tcl tf thrift tmpl twig v vb vhd vim wgsl xaml jsp metal phtml";
/// A file without an extension in one of these folders is taken for a script.
const SCRIPT_FOLDERS: &str = "bin scripts";

const DOCUMENT_EXTENSIONS: &str = "adoc markdown md mdx rst";
const DOCUMENT_NAMES: &str = "readme readme.txt";

const SETTINGS_EXTENSIONS: &str = "cfg conf csproj gemspec ini mk properties toml yaml yml";
const SETTINGS_NAMES: &str = "cmakelists.txt composer.json containerfile deno.json dockerfile \
    gemfile go.mod go.work jsconfig.json justfile makefile package.json pom.xml rakefile \
    requirements.txt tsconfig.json";

/// Prose and settings with these extensions are searched as such. Unlike those above, the
/// extensions do not show that a word in a query is a file's name, as in `example.org`.
const RARE_DOCUMENT_EXTENSIONS: &str =
    "asciidoc creole mdc mdown mkd org pod qmd rdoc rmd tex texi texinfo textile wiki";
const RARE_SETTINGS_EXTENSIONS: &str = "ac am bazel cnf config desktop dockerfile fsproj gn gni \
    gyp in mak manifest nuspec plist podspec pro props rc service spec targets vbproj";

/// The extensions of files that are never source, by what they are.
const NON_SOURCE_EXTENSIONS: [&str; 8] = [
    // Compiled code and other binaries.
    "a aar apk beam bin class dex dll dylib elf exe gch ipa jar ko lib mo node o obj pch pdb pyc \
    pyd pyo rlib rmeta so war wasm",
    // Images, fonts, sound and video.
    "aac ai avi avif blend bmp cur dds drawio eot eps excalidraw fbx flac gif glb gltf heic icns \
    ico jpeg jpg m4a mid mkv mov mp3 mp4 ogg otf pbm pgm ply png ppm psd stl svg tga tif tiff ttc \
    ttf wav webm webp woff woff2 xbm xcf xpm",
    // Archives and office documents.
    "7z br bz2 deb dmg doc docx egg epub gem gz iso lz4 nupkg odp ods odt pdf ppt pptx rar rpm \
    rtf tar tgz whl xls xlsx xz zip zst",
    // Lock files.
    "lock lockb lockfile resolved sum",
    // Data, translations and models.
    "arb arrow avro bib cff ckpt csv dat data db dic eml geojson gguf h5 har ics ipynb json json5 \
    jsonc jsonl ndjson npy npz onnx parquet pb pickle pkl po pot pt pth resx safetensors sarif \
    sqlite sqlite3 strings tsv txt webmanifest xlf xliff xml",
    // What programs write.
    "ambr bak cast diff dump err expected filters golden iml lcov log map meta orig out output \
    patch pbxproj prefab rej sln slnx snap snapshot stderr stdout storyboard swp tmp tsbuildinfo \
    unity vcxproj xcscheme xcworkspacedata xib",
    // Keys, certificates and secrets.
    "asc cer crt csr der env gpg jks key keystore p12 p8 pem pfx ppk pub secret sig snk tfstate \
    tfvars",
    // Licences, as in `LICENSE.MIT`.
    "apache bsd gpl lesser license mit",
];
/// How the names of files without an extension start, if they are about the project or its secrets.
const NON_SOURCE_NAMES: &str = "authors changelog changes codeowners contributors copying \
    copyright credentials credits history licence license maintainers news notice owners patents \
    secrets thanks unlicense version";
/// `setup` writes this script. It is not the project's code, and must not make the map drift.
pub(crate) const OWN_PLUGIN: &str = ".opencode/plugins/lodemap.js";
/// Other hidden files of unknown types are tools' settings, which often hold secrets.
const HIDDEN_SOURCE_NAMES: &str =
    ".bash_aliases .bash_profile .bashrc .emacs .profile .vimrc .zprofile .zshrc";
/// Files of unknown types in these folders are the inputs or outputs of tests.
const FIXTURE_FOLDERS: &str = "baselines cassettes corpus fixture fixtures __fixtures__ golden \
    goldens snapshots __snapshots__ test-data test_data testdata";

const TEST_FOLDERS: [&str; 4] = ["test", "tests", "__tests__", "spec"];
/// How a test's file name ends, before its extension, in a language that has no rule of its own.
const TEST_STEM_ENDINGS: [&str; 7] =
    ["_test", "_spec", ".test", ".spec", "_unittest", "Test", "Tests"];

const PERIPHERAL_FOLDERS: &str = "bench benches benchmark benchmarks contrib demo demos deps doc \
    docs docs_src e2e example examples external fixture fixtures __fixtures__ fuzz __mocks__ \
    mocks playground sample samples script scripts testdata third_party thirdparty vendor \
    vendored _vendor website";
/// A folder is also peripheral if its name has one of these among its words, as `e2e-app` has.
const PERIPHERAL_WORDS: &str = "test tests e2e examples benchmarks perf";

/// Folders with these names hold what a build made of the sources.
const OUTPUT_FOLDERS: &str =
    "amalgamation amalgamated dist generated single_include single-include umd";
const OUTPUT_INFIXES: [&str; 7] =
    [".bundle.", ".esm.", ".umd.", ".pb.", "_pb2.", ".gen.", ".generated."];

/// The kind of text that a searchable file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum FileKind {
    /// Source in a language from the table of languages. It is mapped and searched.
    Code,
    /// Source in any other language. It is searched by path and text.
    OtherSource,
    /// A manifest, a build file or the like. It is searched by path and text.
    Settings,
    /// Prose. It is searched by section, and only on request.
    Document,
}

/// What a searchable file is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct FileRole {
    pub(crate) kind: FileKind,
    pub(crate) is_test: bool,
    /// Whether the file is not part of the product, as examples, scripts and vendored code are not.
    pub(crate) is_peripheral: bool,
    /// Whether the path is that of something which a build makes.
    pub(crate) is_build_output: bool,
    /// Whether the file's type is unknown, so that only its text can tell if it is searched.
    pub(crate) is_guess: bool,
}

impl FileRole {
    /// Classifies a file of a known type. Returns `None` for any other path, so this also tells
    /// whether a word is the name of a searchable file.
    pub(crate) fn for_path(path: &RelPath) -> Option<Self> {
        Some(Self::new(path, file_kind(path)?))
    }

    /// Classifies one of the project's files, whatever its type. Returns `None` if it is not
    /// searched, such as an image or a lock file.
    pub(crate) fn for_listed_file(path: &RelPath) -> Option<Self> {
        if path.as_str() == OWN_PLUGIN {
            return None;
        }
        Self::for_path(path)
            .or_else(|| Some(Self { is_guess: true, ..Self::new(path, guess_kind(path)?) }))
    }

    fn new(path: &RelPath, kind: FileKind) -> Self {
        Self {
            kind,
            is_test: is_test(path),
            is_peripheral: folder_names(path).any(is_peripheral_folder),
            is_build_output: OUTPUT_INFIXES.iter().any(|infix| path.file_name().contains(infix))
                || folder_names(path).any(|name| is_listed(OUTPUT_FOLDERS, name)),
            is_guess: false,
        }
    }
}

fn file_kind(path: &RelPath) -> Option<FileKind> {
    if Language::for_path(path).is_some() {
        return Some(FileKind::Code);
    }
    let name = path.file_name();
    let extension = path.extension();
    let is_settings = is_listed(SETTINGS_NAMES, name)
        || (is_listed(SETTINGS_EXTENSIONS, extension) && !name.contains("-lock."));
    let is_script = extension.is_empty()
        && !name.starts_with('.')
        && is_listed(SCRIPT_FOLDERS, path.parent().file_name());
    if is_settings {
        Some(FileKind::Settings)
    } else if is_listed(OTHER_SOURCE_EXTENSIONS, extension) || is_script {
        Some(FileKind::OtherSource)
    } else if is_listed(DOCUMENT_EXTENSIONS, extension) || is_listed(DOCUMENT_NAMES, name) {
        Some(FileKind::Document)
    } else {
        None
    }
}

/// Guesses the kind of a file of an unknown type.
fn guess_kind(path: &RelPath) -> Option<FileKind> {
    let extension = path.extension();
    if is_named_as_non_source(path)
        || folder_names(path).any(|name| is_listed(FIXTURE_FOLDERS, name))
    {
        None
    } else if is_listed(RARE_DOCUMENT_EXTENSIONS, extension) {
        Some(FileKind::Document)
    } else if is_listed(RARE_SETTINGS_EXTENSIONS, extension)
        || is_listed(SETTINGS_NAMES, path.stem())
    {
        Some(FileKind::Settings)
    } else {
        Some(FileKind::OtherSource)
    }
}

fn is_named_as_non_source(path: &RelPath) -> bool {
    let name = path.file_name();
    if name.starts_with('.') {
        return !is_listed(HIDDEN_SOURCE_NAMES, name);
    }
    if name.ends_with('~') || name.contains("-lock.") {
        return true;
    }
    match path.extension() {
        // `LICENSE-MIT` is such a name, but `license-check` is likelier a script.
        "" => {
            let first_word = name.split(['-', '_']).next().unwrap_or(name);
            let is_capitalized = name.starts_with(|first: char| first.is_ascii_uppercase());
            is_listed(NON_SOURCE_NAMES, first_word) && (is_capitalized || first_word == name)
        }
        // A number ends the name of a manual page, a rotated log or a shared library.
        extension => {
            extension.bytes().all(|byte| byte.is_ascii_digit())
                || NON_SOURCE_EXTENSIONS.iter().any(|listed| is_listed(listed, extension))
        }
    }
}

/// Tells whether a file is a test, going by its name and its folders.
pub(crate) fn is_test(path: &RelPath) -> bool {
    let stem = path.stem();
    let is_test_in_its_language = match Language::for_path(path) {
        Some(Language { family, .. }) => {
            (family.is_test_stem)(stem)
                || path.extension() == "bats"
                || folder_names(path).any(family.is_test_folder)
        }
        None => TEST_STEM_ENDINGS.iter().any(|ending| stem.ends_with(ending)),
    };
    is_test_in_its_language || folder_names(path).any(is_test_folder)
}

/// Returns the names of the folders that say what a file is for, outermost first.
///
/// The folders of a Java package are left out, since `com/example` does not hold examples.
pub(crate) fn folder_names(path: &RelPath) -> impl Iterator<Item = &str> {
    let folder = path.parent().as_str();
    jvm_source_root(folder).unwrap_or(folder).split('/')
}

/// Returns the folder like `src/main/java` that lies above `folder`, if there is one.
/// The folders below such a root are packages.
pub(crate) fn jvm_source_root(folder: &str) -> Option<&str> {
    let is_source_root = |root: &&RelPath| {
        matches!(root.file_name(), "java" | "kotlin" | "scala")
            && root.parent().parent().file_name() == "src"
    };
    RelPath::new(folder).ancestors().find(is_source_root).map(RelPath::as_str)
}

/// Tells whether a folder of this name holds files that are not part of the product.
pub(crate) fn is_peripheral_folder(name: &str) -> bool {
    let has_peripheral_word = name.contains(['-', '_'])
        && name.split(['-', '_']).any(|word| is_listed(PERIPHERAL_WORDS, word));
    name.starts_with('.') || has_peripheral_word || is_listed(PERIPHERAL_FOLDERS, name)
}

/// Tells whether a folder of this name holds tests in any language.
pub(crate) fn is_test_folder(name: &str) -> bool {
    TEST_FOLDERS.contains(&name)
}
