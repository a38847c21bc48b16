//! Swift, Dart, Scala, Elixir, Lua, Zig, Objective-C and shell: uses, test commands and the context.
//!
//! The marks in the comments are those of `binding.rs`.

use crate::binding::check;
use crate::support::*;

#[test]
fn swift_methods_are_bound_through_labelled_parameters_and_extensions() {
    check(&[
        (
            "Cart.swift",
            "class Cart {\n  func total() -> Int { 0 } // TARGET\n}\nstruct Tab {\n  func total() -> Int { 1 }\n}\n",
        ),
        (
            "Pretty.swift",
            "import UIKit\nextension Cart: Shown {\n  func show() {\n    print(\"\\(total()) total\") // USES\n  }\n}\n",
        ),
        (
            "Till.swift",
            "func pay(for cart: Cart, on tab: Tab) {\n  cart.total() // USES\n  tab.total()\n  let other = Cart()\n  \
             other.total() // USES\n  load().first.total() // MAY\n}\n",
        ),
    ]);
}

#[test]
fn dart_functions_are_bound_through_exports_and_prefixes() {
    check(&[
        ("pubspec.yaml", "name: shop\n"),
        ("lib/src/round.dart", "int round(int x) => x; // TARGET\n"),
        ("lib/shop.dart", "export 'src/round.dart';\n"),
        ("lib/other.dart", "int round(int x) => 0;\nvoid f() { round(1); }\n"),
        (
            "bin/a.dart",
            "import 'package:shop/shop.dart';\nvoid main() {\n  print('${round(1)}'); // USES\n}\n",
        ),
        (
            "bin/b.dart",
            "import '../lib/shop.dart' as shop;\nvoid main() {\n  shop.round(1); // USES\n}\n",
        ),
    ]);
}

#[test]
fn scala_methods_are_bound_through_types_and_imports() {
    check(&[
        (
            "Cart.scala",
            "package shop\nclass Cart {\n  def total(): Int = 0 // TARGET\n  def twice = 2 * total() // USES\n}\n",
        ),
        (
            "Till.scala",
            "package till\nimport shop._\nclass Tab {\n  def total(): Int = 1\n}\nobject Till {\n  \
             def pay(cart: Cart, tab: Tab): Int = {\n    tab.total()\n    cart.total() // USES\n  }\n}\n",
        ),
    ]);
}

#[test]
fn elixir_functions_are_bound_through_aliases_and_imports() {
    check(&[
        (
            "cart.ex",
            "defmodule Shop.Cart do\n  def empty?(cart), do: true # TARGET\n  def full?(cart) do\n    not empty?(cart) # USES\n  end\nend\n",
        ),
        ("shop.ex", "defmodule Shop do\n  def open, do: 1\nend\n"),
        ("tab.ex", "defmodule Shop.Tab do\n  def empty?(tab), do: :empty?\nend\n"),
        (
            "till.ex",
            "defmodule Till do\n  alias Shop.{Cart, Tab}\n  def pay(a) do\n    Tab.empty?(a)\n    Enum.empty?(a)\n    \
             a |> Cart.empty?() # USES\n    Shop.Cart.empty?(a) # USES\n  end\nend\n",
        ),
        (
            "door.ex",
            "defmodule Door do\n  import Shop.Cart\n  def pay(a) do\n    empty?(a) # USES\n  end\nend\n",
        ),
    ]);
}

#[test]
fn lua_functions_are_bound_through_require() {
    check(&[
        (
            "cart.lua",
            "local M = {}\nfunction M.total() -- TARGET\nend\nfunction M.twice()\n  return M.total() -- USES\nend\nreturn M\n",
        ),
        ("tab/init.lua", "local M = {}\nfunction M.total()\nend\nreturn M\n"),
        (
            "till.lua",
            "local cart = require('cart')\nlocal tab = require 'tab'\nlocal function pay(other)\n  cart.total() -- USES\n  \
             tab.total()\n  other:total() -- MAY\nend\n",
        ),
    ]);
}

#[test]
fn zig_methods_are_bound_through_imports_and_their_abbreviations() {
    check(&[
        (
            "shop.zig",
            "pub const Cart = struct {\n    pub fn total(self: Cart) u8 {} // TARGET\n};\n\
             pub const Tab = struct {\n    pub fn total(self: Tab) u8 {}\n};\n",
        ),
        (
            "till.zig",
            "const shop = @import(\"shop.zig\");\nconst Cart = shop.Cart;\nfn pay(cart: *Cart, tab: shop.Tab) void {\n    \
             _ = cart.total(); // USES\n    _ = tab.total();\n}\n",
        ),
    ]);
}

#[test]
fn objective_c_methods_are_found_by_their_selectors() {
    check(&[
        (
            "Cart.h",
            "@interface Cart : NSObject\n- (void)addItem:(id)item count:(int)count;\n@end\n",
        ),
        (
            "Cart.m",
            "#import \"Cart.h\"\n@implementation Cart\n- (void)addItem:(id)item count:(int)count { // TARGET\n}\n@end\n",
        ),
        (
            "Till.m",
            "#import \"Cart.h\"\nvoid pay(Cart *cart) {\n  [[Cart new] addItem:a count:1]; // USES\n  \
             [log say:a addItem:b];\n  SEL s = @selector(addItem:count:); // USES\n}\n",
        ),
    ]);
}

#[test]
fn shell_functions_are_found_by_their_whole_names() {
    check(&[
        (
            "log.sh",
            "log::say-it() { # TARGET\n  echo\n}\nlog::say-it-again() {\n  log::say-it # USES\n}\n",
        ),
        (
            "run.sh",
            ". ./log.sh\nlog::say-it-again\necho \"log::say-it\"\nx=\"$(log::say-it now)\" # USES\n",
        ),
    ]);
}

#[test]
fn each_language_has_a_name_and_a_test_command() {
    type Files<'a> = [(&'a str, &'a str); 3];
    let projects: [(&str, &str, Files<'_>); 8] = [
        (
            "Swift",
            "swift test --filter CartTests",
            [
                ("Sources/Shop/Cart.swift", "struct Cart {}\n"),
                ("Tests/ShopTests/CartTests.swift", "import Shop\nfunc testIt() { Cart() }\n"),
                (
                    "Package.swift",
                    "Package(targets: [.target(name: \"Shop\"), .testTarget(name: \"ShopTests\")])\n",
                ),
            ],
        ),
        (
            "Dart",
            "dart test test/cart_test.dart",
            [
                ("lib/cart.dart", "class Cart {}\n"),
                (
                    "test/cart_test.dart",
                    "import 'package:shop/cart.dart';\nvoid main() { test('', Cart()); }\n",
                ),
                ("pubspec.yaml", "name: shop\n"),
            ],
        ),
        (
            "Scala",
            "sbt 'testOnly *CartSpec'",
            [
                ("src/main/scala/Cart.scala", "class Cart\n"),
                ("src/test/scala/CartSpec.scala", "class CartSpec { test(\"it\") { new Cart } }\n"),
                ("build.sbt", "scalaVersion := \"3.3.0\"\n"),
            ],
        ),
        (
            "Elixir",
            "mix test test/cart_test.exs",
            [
                ("lib/cart.ex", "defmodule Cart do\nend\n"),
                ("test/cart_test.exs", "test \"it\" do\n  Cart\nend\n"),
                ("mix.exs", ""),
            ],
        ),
        (
            "Lua",
            "busted spec/cart_spec.lua",
            [
                ("src/cart.lua", "return {}\n"),
                ("spec/cart_spec.lua", "it('', require('cart'))\n"),
                (".busted", ""),
            ],
        ),
        (
            "Zig",
            "zig build test",
            [
                ("src/cart.zig", "pub fn total() void {}\ntest \"it\" {\n    total();\n}\n"),
                ("src/till.zig", "const cart = @import(\"cart.zig\");\n"),
                ("build.zig", "const step = b.step(\"test\", \"Run\");\n"),
            ],
        ),
        (
            "Objective-C",
            "xcodebuild test -scheme Shop",
            [
                ("Shop/Cart.m", "@implementation Cart\n@end\n"),
                ("ShopTests/CartTests.m", "@implementation CartTests\n- (void)testIt {}\n@end\n"),
                ("Shop.xcodeproj/xcshareddata/xcschemes/Shop.xcscheme", ""),
            ],
        ),
        (
            "Shell",
            "bats test/cart.bats",
            [
                ("lib/cart.sh", "total() { :; }\n"),
                ("test/cart.bats", ". ../lib/cart.sh\n@test \"it\" {\n  total\n}\n"),
                ("README.md", ""),
            ],
        ),
    ];
    for (language, command, files) in projects {
        let repo = Repo::with_context(&files);
        assert_eq!(repo.context("stack")["language"], language);
        assert_eq!(repo.json(&["impact", files[0].0])["testCommand"]["command"], command);
        repo.ok(&["validate"]);
    }
}

#[test]
fn a_script_beside_preludes_languages_is_read_but_not_committed() {
    let repo = Repo::with_context(SHOP);
    repo.write("deploy.sh", "upload() {\n  echo sent\n}\n");
    assert!(!repo.has_drift(&[]));
    assert_has(&repo.ok(&["show", "upload"]), &["echo sent"]);
}

#[test]
fn a_sourced_script_is_no_test_and_one_without_an_extension_is_said_to_be_unread() {
    let repo = Repo::new(&[
        ("lib/log.sh", "say() {\n  echo\n}\n"),
        ("lib/test_tools.sh", "source lib/log.sh\ncheck() {\n  say\n}\n"),
        ("test/log.bats", "source lib/test_tools.sh\n@test \"it\" {\n  say\n}\n"),
        ("bin/shop", "#!/bin/sh\nsource lib/log.sh\nsay\n"),
    ]);
    let impact = repo.ok(&["impact", "lib/log.sh"]);
    assert!(impact.contains("bats test/log.bats") && !impact.contains("bash lib"), "{impact}");
    assert_has(&repo.ok(&["refs", "say"]), &["The imports of bin/shop were not read"]);
}

#[test]
fn a_lua_test_that_is_no_spec_runs_as_a_script() {
    let repo = Repo::new(&[
        ("cart.lua", "return {}\n"),
        ("spec/cart_spec.lua", "require('cart')\n"),
        ("tests/test_cart.lua", "require('cart')\n"),
    ]);
    let impact = repo.ok(&["impact", "cart.lua"]);
    assert_has(&impact, &["busted spec/cart_spec.lua", "lua tests/test_cart.lua"]);
}
