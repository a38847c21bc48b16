//! The description of a language that is needed to bind its names.

use foldhash::HashSet;

use super::imports::ImportedName;
use super::tokens::Tokens;

pub(crate) type Words = HashSet<&'static str>;

/// Makes a set of the words in `list`, which are separated by white space.
pub(crate) fn words(list: &'static str) -> Words {
    list.split_whitespace().collect()
}

/// How a language declares, imports and refers to names. A language sets the fields that it needs
/// and ends with `..Grammar::default()`.
#[derive(Default)]
pub(crate) struct Grammar {
    pub(crate) blocks: Blocks,
    pub(crate) annotations: Annotations,
    pub(crate) modules: ModuleSystem,
    /// Finds the names that a file imports.
    pub(crate) read_imports: Option<fn(&Tokens) -> Vec<ImportedName>>,
    /// Returns the mark that opens code inside a string, such as `${`, if the string can hold code.
    /// It is given the letters just before the string, and the string with its quotes. A language
    /// whose mask keeps such code needs none.
    pub(crate) interpolation: Option<fn(prefix: &str, literal: &str) -> Option<&'static str>>,

    /// The words that are never a name, except after a dot.
    pub(crate) keywords: Words,
    /// The words that stand before a function's name.
    pub(crate) function_keywords: Words,
    /// The words that stand before a type's name.
    pub(crate) type_keywords: Words,
    /// The words that stand before the name of a module or namespace.
    pub(crate) module_keywords: Words,
    /// The words that open a block which adds members to an existing type.
    pub(crate) extension_keywords: Words,
    /// The words that stand before a variable's name, or before a pattern of names.
    pub(crate) variable_keywords: Words,
    /// The marks between a value and its member.
    pub(crate) accessors: Words,
    /// The marks between the parameters of an anonymous function and its body.
    pub(crate) arrows: Words,
    /// The names for the enclosing type or its instance.
    pub(crate) self_names: Words,
    /// The names for the base of the enclosing type.
    pub(crate) super_names: Words,
    /// The names of the methods that run when a type is instantiated.
    pub(crate) constructor_names: Words,

    /// Whether a statement can end without a semicolon.
    pub(crate) has_optional_semicolons: bool,
    /// Whether assigning to a name declares it.
    pub(crate) assignment_declares: bool,
    /// Whether methods are declared without a keyword or a type before them, as in `save() {}`.
    pub(crate) has_bare_methods: bool,
    /// Whether `new Base() { … }` declares a class.
    pub(crate) has_anonymous_classes: bool,
    /// Whether closures have their parameters between bars, as in `|a, b|`.
    pub(crate) has_bar_parameters: bool,
    /// Whether the arms of a `match` declare the lower-case names in their patterns.
    pub(crate) has_match_patterns: bool,
    /// Whether a method can name the members of its type without `this`.
    pub(crate) has_implicit_self: bool,
    /// Whether functions of one name are told apart by their arguments.
    pub(crate) has_overloads: bool,
    /// Whether a field and a method can share a name, so that only a call means the method.
    pub(crate) has_separate_method_names: bool,
    /// Whether a type's members can be declared outside its body.
    pub(crate) has_outside_members: bool,
    /// Whether a type fits an interface by having its methods, without saying so.
    pub(crate) has_structural_interfaces: bool,
    /// Whether naming a method calls it, with or without parentheses.
    pub(crate) has_optional_parentheses: bool,
    /// Whether a parameter may have a label before its name, as in `to target: Cart`.
    pub(crate) has_argument_labels: bool,
    /// Whether a method is called as in `[cart total]`.
    pub(crate) has_message_sends: bool,
    /// Whether a file's module is a table, to which it adds functions as in `function M.total()`.
    pub(crate) has_table_modules: bool,
    /// Whether a type is declared as in `const Cart = struct { … }`.
    pub(crate) names_types_by_assignment: bool,
    /// The punctuation that a name may have between its letters.
    pub(crate) marks_within_names: &'static [u8],
    /// Whether a test's parameter receives what the function of the same name returns.
    pub(crate) has_fixtures: bool,

    /// The types that say nothing about a value, such as `any`.
    pub(crate) vague_types: Words,
    /// The generic types that have the members of their argument, such as `Box`.
    pub(crate) transparent_types: Words,
    /// The library's methods that take an element out of a container, such as `unwrap`.
    pub(crate) element_methods: Words,
    /// The library's methods whose result holds what their receiver holds, such as `clone`.
    pub(crate) preserving_methods: Words,
    /// The standard library's lower-case names that have members and need no import.
    pub(crate) library_objects: Words,
    /// The member names that the standard library uses. On a receiver of unknown type, such a name
    /// may mean the library's member even if the project defines it only once.
    pub(crate) library_members: Words,
}

/// How the body of a function or type is marked.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Blocks {
    #[default]
    Braces,
    /// The body is indented, and starts after a colon.
    IndentedAfterColon,
    /// The body is indented, and starts where the first line or statement ends.
    IndentedAfterLine,
}

/// Where the type of a variable is written.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Annotations {
    /// As in `cart: Cart`.
    #[default]
    AfterColon,
    /// As in `cart Cart`.
    AfterName,
    /// As in `Cart cart`.
    BeforeName,
    /// Types are not written.
    Absent,
}

/// How a name in one file comes to mean a declaration in another.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum ModuleSystem {
    /// Every top-level name is visible everywhere.
    #[default]
    Global,
    /// Files declare the namespace that they are in, and imports name namespaces.
    Namespaces,
    /// Files and folders are modules, which imports name with dots, as in Python.
    DottedPaths,
    /// Files are modules, which imports name by path, as in JavaScript.
    FilePaths,
    /// The files of a folder share their names, as in Go.
    Folders,
    /// Modules form a tree below the root of a crate, as in Rust.
    Crates,
}
