//! `refs` binds names by each language's own rules.
//!
//! In the projects below, a comment marks the line of the `TARGET`, each line that `USES` it and
//! each that `MAY` use it. Every other line must be left out, apart from imports.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use crate::support::*;

pub fn check(files: &[(&str, &str)]) {
    let marked = |mark: &str| {
        let mut places = BTreeSet::new();
        for (path, text) in files {
            for (number, line) in (1..).zip(text.lines()) {
                if line.ends_with(mark) {
                    places.insert(format!("{path}:{number}"));
                }
            }
        }
        places
    };
    let target = marked(" TARGET").pop_first().unwrap();
    let answer = Repo::new(files).json(&["refs", &target]);
    let listed = |certainty: &str| -> BTreeSet<String> {
        items(&answer["uses"])
            .iter()
            .filter(|found| found["certainty"] == certainty && found["kind"] != "import")
            .map(|found| format!("{}:{}", found["file"].as_str().unwrap(), found["line"]))
            .collect()
    };
    assert_eq!((listed("resolved"), listed("possible")), (marked(" USES"), marked(" MAY")));
}

#[test]
fn python_methods_are_bound_through_self_bases_annotations_and_constructors() {
    check(&[
        (
            "shop/cart.py",
            r#"class Cart:
    def total(self):  # TARGET
        """Call total() for the sum."""
        return 0

    def show(self):
        return f"{self.total()} total"  # USES

class Gift(Cart):
    def wrap(self):
        self.total()  # USES
        return super().total()  # USES

class Order:
    def __init__(self, cart: "Cart"):
        self.cart = cart

    def total(self):
        return self.cart.total()  # USES

    @property
    def basket(self) -> Cart | None:
        self.total()
        return None
"#,
        ),
        ("shop/__init__.py", "from .cart import Cart as Basket, Order\n"),
        (
            "pay.py",
            r#"import collections
import typing
import shop

Some = typing.TypeVar("Some", bound=shop.Basket)
Other = typing.TypeVar("Other")

def pay(order: shop.Order, carts: list[shop.Basket], some: Some, other: Other, anything):
    some.total()  # USES
    other.total()  # MAY
    order.total()
    order.basket.total()  # USES
    for cart in carts:
        cart.total()  # USES
    made = shop.Basket()
    made.total()  # USES
    collections.Counter().total()
    total = 1
    print(total, total=2)
    anything.total()  # MAY
"#,
        ),
        (
            "tests/conftest.py",
            "import pytest\nfrom shop import Basket\n\n@pytest.fixture\ndef full():\n    yield Basket()\n",
        ),
        ("tests/test_cart.py", "def test_sum(full):\n    assert full.total()  # USES\n"),
    ]);
}

#[test]
fn python_functions_are_bound_through_aliases_and_hidden_by_locals() {
    check(&[
        ("shop/__init__.py", "from .money import *\n"),
        ("shop/money.py", "def rounded(n):  # TARGET\n    return n\n"),
        ("short.py", "from shop import rounded as r\nr(1)  # USES\n"),
        ("shop/other.py", "def rounded(n):\n    return rounded(n - 1)\n"),
        (
            "pay.py",
            r#"import shop.money
from shop import other, rounded as nearest

def pay(n):
    shop.money.rounded(n)  # USES
    other.rounded(n)
    return nearest(n)  # USES

def refund(nearest):
    return nearest(1)

hidden = [nearest for nearest in range(3)]
passed = map(nearest, hidden)  # USES
"#,
        ),
    ]);
}

#[test]
fn a_member_that_is_defined_once_needs_no_known_receiver() {
    let user = "def pay(cart):\n    cart.apply_coupon()  # USES\n";
    check(&[
        ("cart.py", "class Cart:\n    def apply_coupon(self): ...  # TARGET\n"),
        ("pay.py", user),
    ]);
    // The standard library has `get` too.
    let user = "def pay(cart):\n    cart.get()  # MAY\n    {}.get(1)\n";
    check(&[("cart.py", "class Cart:\n    def get(self): ...  # TARGET\n"), ("pay.py", user)]);
}

#[test]
fn typescript_methods_are_bound_through_barrels_fields_and_results() {
    check(&[
        (
            "src/cart.ts",
            r#"export interface Priced { total(): number }
export class Cart implements Priced {
  total(): number { return 0 } // TARGET
  show = () => `${this.total()} total` // USES
}
export class Order {
  constructor(private cart: Cart) {}
  total() { return this.cart.total() } // USES
  async load(): Promise<Cart> { return this.cart }
}
"#,
        ),
        ("src/index.ts", "export * from './cart'\nexport { Cart as Basket } from './cart.js'\n"),
        (
            "src/pay.ts",
            r#"import { Basket, type Order, Priced } from '.'
let later
export async function pay(order: Order, priced: Priced, carts: Basket[], other: any) {
  order.total()
  const loaded = await order.load()
  loaded?.total() // USES
  carts[0].total() // USES
  later = new Basket()
  later.total() // USES
  ;(other as Basket).total() // USES
  priced.total() // MAY
  other.total() // MAY
  return { total: 1 }
}
"#,
        ),
    ]);
}

#[test]
fn javascript_functions_are_bound_through_default_exports_and_require() {
    check(&[
        ("round.js", "export default function round(n) { return n } // TARGET\n"),
        (
            "pay.jsx",
            r#"import nearest from './round'
export const pay = (n) => <b title={nearest(n)}>nearest</b> // USES
export const other = (nearest) => nearest(1)
export function third({ nearest }) { return nearest(Math.round(2)) }
"#,
        ),
    ]);
    check(&[
        (
            "money.js",
            "function round(n) { return n } // TARGET\nmodule.exports = { round } // USES\n",
        ),
        (
            "pay.js",
            r#"const money = require('./money')
const { round: nearest } = require('./money')
money.round(1) // USES
nearest(1) // USES
Math.round(1)
"#,
        ),
    ]);
}

#[test]
fn go_methods_are_bound_through_packages_embedding_and_results() {
    check(&[
        ("go.mod", "module example.com/shop\n"),
        (
            "cart/cart.go",
            r#"package cart

type Cart struct{}

func (c *Cart) Total() int { return 0 } // TARGET

func Load() (*Cart, error) { return nil, nil }

type Priced interface {
	Total() int
}
"#,
        ),
        (
            "pay/pay.go",
            r#"package pay

import basket "example.com/shop/cart"

type Gift struct {
	*basket.Cart
	all []basket.Cart
}

type Order struct{}

func (o Order) Total() int { return 1 }

func Pay(g Gift, o Order, p basket.Priced) {
	g.Total() // USES
	o.Total()
	p.Total() // MAY
	loaded, err := basket.Load()
	if err == nil {
		loaded.Total() // USES
	}
	for _, each := range g.all {
		each.Total() // USES
	}
	made := &basket.Cart{}
	made.Total() // USES
}
"#,
        ),
    ]);
}

#[test]
fn rust_methods_are_bound_through_modules_wrappers_and_patterns() {
    check(&[
        ("Cargo.toml", "[package]\nname = \"my-shop\"\nversion = \"0.1.0\"\nedition = \"2021\"\n"),
        ("src/lib.rs", "mod cart;\npub use cart::{Cart, Order};\n"),
        (
            "src/cart.rs",
            r#"#[derive(Default)]
pub struct Cart { total: u32 }
impl Cart {
    pub fn total(&self) -> u32 { // TARGET
        self.total
    }
    pub fn load() -> Result<Self, ()> { Ok(Self { total: 0 }) }
}
pub struct Order { pub cart: Option<Box<Cart>> }
impl Order {
    pub fn total(&self) -> u32 {
        if let Some(cart) = &self.cart {
            return cart.total(); // USES
        }
        self.total()
    }
}
#[cfg(test)]
mod tests {
    use super::*;
    #[test]
    fn sums() {
        assert_eq!(Cart::default().total(), 0); // USES
    }
}
"#,
        ),
        (
            "tests/pay.rs",
            r#"use my_shop::{Cart, Order};
fn pay(order: &Order, carts: Vec<Cart>) -> Result<(), ()> {
    order.total();
    let order = Cart::load()?;
    order.total(); // USES
    carts.iter().map(Cart::total); // USES
    carts.iter().map(|order| order.total()); // MAY
    Ok(())
}
"#,
        ),
    ]);
}

#[test]
fn java_overloads_are_told_apart_by_their_arguments() {
    check(&[
        (
            "shop/Cart.java",
            r#"package shop;
public class Cart {
  public Cart add(String name) { // TARGET
    return this;
  }
  public Cart add(int count) { return add("item"); } // USES
  public Cart add(String name, int count) { return add(count); } // MAY
}
"#,
        ),
        (
            "pay/Pay.java",
            r#"package pay;
import java.util.List;
import shop.*;
class Pay {
  private final Cart cart = new Cart();
  void pay(List<Cart> carts, List<String> names, String name) {
    cart.add(1); // MAY
    cart.add(name).add(name); // USES
    names.add(name);
    carts.get(0).add(name); // USES
    for (var each : carts) {
      each.add("a" + 1); // USES
    }
    new shop.Cart().add("a"); // USES
    cart.add(Library.unknown()); // MAY
  }
}
"#,
        ),
    ]);
}

#[test]
fn kotlin_methods_are_bound_through_properties_and_bases() {
    check(&[
        (
            "shop/Cart.kt",
            "package shop\nopen class Cart {\n    fun total(): Int = 0 // TARGET\n}\n",
        ),
        (
            "pay/Pay.kt",
            r#"package pay
import shop.Cart as Basket
class Gift : Basket() {
    fun wrap() = total() // USES
}
class Order(private val cart: Basket?) {
    fun total(): Int {
        val made = Basket()
        println("${made.total()} total") // USES
        cart?.total() // USES
        return total()
    }
}
"#,
        ),
    ]);
}

#[test]
fn csharp_methods_are_bound_through_namespaces_and_partial_classes() {
    check(&[
        (
            "Cart.cs",
            "namespace Shop;\npublic partial class Cart\n{\n    public int Total() => 0; // TARGET\n}\n",
        ),
        (
            "Cart.Show.cs",
            "namespace Shop;\npublic partial class Cart\n{\n    string Show() => $\"{Total()}\"; // USES\n}\n",
        ),
        (
            "Order.cs",
            r#"using Shop;
namespace Pay
{
    class Order
    {
        public Cart Cart { get; set; }
        public int Total()
        {
            var made = new Cart();
            made.Total(); // USES
            this.Cart?.Total(); // USES
            return Total();
        }
    }
}
"#,
        ),
    ]);
}

#[test]
fn c_functions_are_bound_through_headers_and_hidden_by_static_ones() {
    check(&[
        ("cart.h", "int total(int count);\n"),
        ("cart.c", "#include \"cart.h\"\nint total(int count) { // TARGET\n  return count;\n}\n"),
        ("other.c", "static int total(void) { return 1; }\nint other(void) { return total(); }\n"),
        (
            "pay.c",
            r#"#include "cart.h"
struct bill { int total; };
int pay(struct bill *bill) {
  int sum = 2 * total(1); // USES
  return bill->total + sum;
}
int refund(int total) { return total; }
"#,
        ),
    ]);
}

#[test]
fn cpp_methods_are_bound_where_they_are_defined_outside_their_class() {
    check(&[
        (
            "cart.h",
            "namespace shop {\nclass Cart {\n public:\n  int Total() const;\n  int Show();\n  ~Cart();\n};\n}\n",
        ),
        (
            "cart.cc",
            r#"#include "cart.h"
namespace shop {
int Cart::Total() const { // TARGET
  return 0;
}
Cart::~Cart() {}
int Cart::Show() {
  return Total(); // USES
}
}
"#,
        ),
        (
            "pay.cc",
            r#"#include "cart.h"
struct Order { int Total() { return 1; } };
using namespace shop;
class Till {
  Cart* const cart_ GUARDED_BY(mutex_);
  int Sum() { return cart_->Total(); } // USES
};
int Pay(const shop::Cart& cart, std::unique_ptr<shop::Cart> held, Order* order) {
  order->Total();
  held->Total(); // USES
  return cart.Total(); // USES
}
"#,
        ),
    ]);
}

#[test]
fn ruby_methods_are_bound_through_mixins_and_instance_variables() {
    check(&[
        ("lib/priced.rb", "module Priced\n  def total # TARGET\n    0\n  end\nend\n"),
        (
            "lib/cart.rb",
            r##"require_relative 'priced'
class Cart
  include Priced
  def show
    "#{total} total" # USES
  end

  def hide(total)
    total
  end
end

class Order
  def initialize
    @cart = Cart.new
  end

  def total
    @cart.total # USES
  end

  def pay(other)
    total
    other.total # MAY
  end
end
"##,
        ),
    ]);
}

#[test]
fn php_methods_are_bound_through_imports_and_typed_properties() {
    check(&[
        (
            "src/Cart.php",
            "<?php\nnamespace Shop;\nclass Cart\n{\n    public function total(): int // TARGET\n    {\n        return 0;\n    }\n}\n",
        ),
        (
            "src/Order.php",
            r#"<?php
namespace Pay;
use Shop\Cart as Basket;
class Order
{
    private Basket $cart;
    public function total(?Basket $given, $other): int
    {
        $made = new \Shop\Cart();
        $made->total(); // USES
        $given?->total(); // USES
        $this->cart->total(); // USES
        $other->total(); // MAY
        return $this->total(null, 1);
    }
}
"#,
        ),
    ]);
}

#[test]
fn making_an_instance_uses_the_constructor() {
    check(&[
        ("cart.py", "class Cart:\n    def __init__(self): ...  # TARGET\n"),
        ("pay.py", "from cart import Cart\nkind = Cart\ncart = Cart()  # USES\n"),
    ]);
    check(&[(
        "Cart.java",
        "class Cart {\n  Cart(int size) {} // TARGET\n  Cart() {}\n  Cart one = new Cart(1); // USES\n  Cart none = new Cart();\n}\n",
    )]);
}

#[test]
fn code_that_refers_to_itself_is_still_answered() {
    check(&[
        ("a.py", "from b import *\nclass A(B): ...\nx = y\ny = x\nx.run()  # MAY\n"),
        ("b.py", "from a import *\nclass B(A): ...\nclass C:\n    def run(self): ...  # TARGET\n"),
    ]);
}

#[test]
fn no_jumble_of_tokens_stops_an_answer() {
    let words: Vec<&str> = "total total total Cart Cart self this ( ) ( ) [ ] { } { } < > . . :: -> => \
        = := : , , ; | & * ? @ \\ \" ` ${ # \n \n \n\t 1 é def fn func function class struct impl type \
        enum mod use import from export require as new let const for in return lambda super"
        .split(' ')
        .collect();
    let jumble = proptest::collection::vec(proptest::sample::select(words), 3000);
    let mut runner = TestRunner::deterministic();
    for (extension, definition) in [
        ("py", "class Cart:\n    def total(self): ...\n"),
        ("tsx", "class Cart {\n  total() {}\n}\n"),
        ("go", "package a\nfunc (c Cart) total() {}\ntype Cart struct{}\n"),
        ("rs", "impl Cart {\n    fn total(&self) {}\n}\nstruct Cart;\n"),
        ("java", "class Cart {\n  void total() {}\n}\n"),
        ("kt", "class Cart {\n  fun total() {}\n}\n"),
        ("cs", "class Cart {\n  void total() {}\n}\n"),
        ("cpp", "class Cart {\n  void total() {}\n};\n"),
        ("rb", "class Cart\n  def total\n  end\nend\n"),
        ("php", "<?php class Cart {\n  function total() {}\n}\n"),
    ] {
        let file = format!("cart.{extension}");
        let repo = Repo::new(&[(&file, definition)]);
        let tokens = jumble.new_tree(&mut runner).unwrap().current();
        for (number, part) in tokens.chunks(100).enumerate() {
            repo.write(
                &format!("jumble{number}.{extension}"),
                [definition, &part.join(" ")].concat(),
            );
        }
        for name in ["total", "Cart"] {
            let answer = repo.json(&["refs", &format!("{file}:{name}")]);
            assert_eq!(items(&answer["definitions"]).len(), 1, "{file}:{name}");
        }
    }
}
