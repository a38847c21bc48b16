//! What `lodemap init` infers about a project from its manifests and its code.

use serde_json::{Value, json};

use crate::support::*;

mod routes;
mod truth;

/// Runs `init` on a project with these files, and checks what it wrote.
///
/// Each key of `expected` is a document's name and a path in it, such as `stack/commands/test`.
/// `null` means that the document has no such value.
#[track_caller]
fn assert_infers(files: &[(&str, &str)], expected: Value) {
    let repo = Repo::plain(files);
    repo.ok(&["init"]);
    repo.ok(&["validate"]);
    let documents: Value = ["project", "stack", "architecture", "constraints", "map"]
        .map(|name| (name, repo.context(name)))
        .into_iter()
        .collect();
    for (pointer, value) in expected.as_object().unwrap() {
        let actual = documents.pointer(&format!("/{pointer}")).unwrap_or(&Value::Null);
        assert_eq!(actual, value, "{pointer}");
    }
}

#[test]
fn a_rust_program_with_library_members_is_a_cli() {
    let manifest = r#"
        [package]
        name = "finder"
        edition.workspace = true
        [[bin]]
        name = "fd"
        path = "src/main.rs"
        [[bin]]
        name = "fake"
        path = "testing/fake.rs"
        [dependencies]
        clap.workspace = true
        walk = { path = "walk" }
        [workspace]
        members = ["walk"]
        package.edition = "2024"
        dependencies.clap = "4"
    "#;
    assert_infers(
        &[
            ("Cargo.toml", manifest),
            ("src/main.rs", ""),
            ("testing/fake.rs", ""),
            ("walk/Cargo.toml", "[package]\nname = \"walk\"\n"),
            ("walk/src/lib.rs", ""),
            ("Dockerfile", ""),
            ("pyproject.toml", "[project]\nname = \"docs\"\nrequires-python = \">=3.9\"\n"),
        ],
        json!({
            "project/name": "finder",
            "architecture/type": "cli",
            "stack/runtime": "Rust Edition 2024",
            "stack/dependencies": {"clap": "4"},
            "stack/commands/test": ["cargo test --workspace"],
            "stack/deployment": null,
            "constraints/mustUse": null,
            "architecture/entryPoints": [
                {"file": "src/main.rs", "purpose": "CLI command: fd"},
                {"file": "walk/src/lib.rs", "purpose": "Library entry point"},
            ],
            "map/modules/0/files/0/role": "CLI command: fd",
            "map/modules/0/files/0/rank": 0.5,
        }),
    );
}

#[test]
fn tests_and_examples_do_not_change_the_stack_of_a_python_library() {
    let manifest = r#"
        [project]
        name = "Jar"
        classifiers = ["Typing :: Typed"]
        dependencies = ["click[x] >=8 ; os_name == 'nt'"]
        scripts.jar = "jar.cli:main"
        [dependency-groups]
        tests = ["pytest", "django"]
    "#;
    let app = "@app.route(\"/demo\")\ndef demo(): ...\n";
    assert_infers(
        &[
            ("pyproject.toml", manifest),
            ("uv.lock", ""),
            ("src/jar/__init__.py", ""),
            ("src/jar/cli.py", ""),
            ("examples/site/requirements.txt", "flask\nredis\n"),
            ("examples/site/app.py", app),
        ],
        json!({
            "architecture/type": "library",
            "stack/frameworks": ["Click"],
            "stack/dependencies": {"click": ">=8"},
            "stack/testingFrameworks": ["pytest"],
            "stack/commands/test": ["uv run pytest"],
            "stack/database": null,
            "architecture/apiEndpoints": null,
            "architecture/entryPoints/0/file": "src/jar/cli.py",
        }),
    );
}

#[test]
fn setup_py_is_read_and_not_run() {
    let setup = "raise SystemExit\nsetup(\n  name='jar', description=\"Holds things\",\n  install_requires=['SQLAlchemy>=2', # 'old'\n 'psycopg2-binary'],\n)\n";
    assert_infers(
        &[("setup.py", setup), ("jar/__init__.py", "")],
        json!({
            "project/name": "jar",
            "project/description": "Holds things",
            "stack/orm": "SQLAlchemy",
            "stack/database": "PostgreSQL",
            "architecture/type": "library",
        }),
    );
}

#[test]
fn a_next_application_has_routes_endpoints_and_react_patterns() {
    assert_infers(
        &[
            (
                "package.json",
                r#"{"private": true, "scripts": {"build": "next build"}, "dependencies": {"next": "15", "react": "19"}, "devDependencies": {"tailwindcss": "4"}}"#,
            ),
            ("pnpm-lock.yaml", ""),
            ("tsconfig.json", r#"{"extends": "./base.json"}"#),
            ("base.json", r#"{"compilerOptions": {"strict": true}}"#),
            (
                "app/(shop)/docs/[id]/page.tsx",
                "import '@/hooks/cart'\nexport default function Page() {}",
            ),
            ("app/api/cart/route.ts", "export function GET() {}\nexport const POST = GET"),
            (
                "hooks/cart.tsx",
                "// cart\n'use client'\nconst Cart = createContext()\nexport const useCart = 1, CartProvider = 2",
            ),
            ("middleware.ts", "export const config = { matcher: ['/account/:path*'] }"),
        ],
        json!({
            "architecture/type": "fullstack",
            "architecture/routing": "file-based",
            "stack/commands/build": ["pnpm run build"],
            "stack/styling": ["Tailwind CSS"],
            "architecture/routes": [
                {"file": "app/(shop)/docs/[id]/page.tsx", "path": "/docs/:id", "isDynamic": true},
            ],
            "architecture/apiEndpoints": [
                {"file": "app/api/cart/route.ts", "path": "/api/cart", "methods": ["GET", "POST"]},
            ],
            "architecture/middleware/0/guards": ["/account/:path*"],
            "architecture/reactPatterns/clientComponents": ["hooks/cart.tsx"],
            "architecture/reactPatterns/providers/0/contextName": "Cart",
            "architecture/importPatterns/internalAliases": ["@/"],
            "architecture/conventions": ["TypeScript strict mode"],
        }),
    );
}

#[test]
fn every_package_of_a_mixed_repository_counts() {
    assert_infers(
        &[
            ("api/requirements.txt", "fastapi==0.110\n"),
            (
                "api/main.py",
                "router = APIRouter(prefix=\"/items\")\n# @router.get(\"/old\")\n@router.get(\"/{id}\")\ndef one(): ...\n",
            ),
            ("api/db.py", ""),
            (
                "edge/go.mod",
                "module x.test/edge\ngo 1.22\nrequire (\n\tgithub.com/gin-gonic/gin v1.9.0\n\tgolang.org/x/net v0.1.0 // indirect\n)\n",
            ),
            (
                "edge/main.go",
                "package main\nfunc main() {\n\tv1 := r.Group(\"/v1\")\n\tv1.POST(\"/pay\", pay)\n}\n",
            ),
            (
                "my web/package.json",
                r#"{"scripts": {"test": "vitest"}, "dependencies": {"express": "4", "own": "https://user:secret@x.test/own.tgz"}}"#,
            ),
            ("my web/server.js", "app.get('/health', ok)\naxios.get('/not', mine)\n"),
        ],
        json!({
            "architecture/type": "monorepo",
            "stack/languages": ["Python", "TypeScript/JavaScript", "Go"],
            "stack/frameworks": ["FastAPI", "Express", "Gin"],
            "stack/dependencies": {
                "express": "4",
                "fastapi": "==0.110",
                "github.com/gin-gonic/gin": "v1.9.0",
                "own": "https://x.test/own.tgz",
            },
            "stack/commands/test": ["cd edge && go test ./...", "cd './my web' && npm run test"],
            "architecture/apiEndpoints": [
                {"file": "api/main.py", "path": "/items/{id}", "methods": ["GET"]},
                {"file": "edge/main.go", "path": "/v1/pay", "methods": ["POST"]},
                {"file": "my web/server.js", "path": "/health", "methods": ["GET"]},
            ],
        }),
    );
}

#[test]
fn an_empty_project_gets_no_guesses() {
    assert_infers(
        &[],
        json!({
            "project/description": "No description provided",
            "stack/language": "unknown",
            "architecture/type": null,
            "stack/packageManager": null,
        }),
    );
}

#[test]
fn an_endpoint_has_the_prefix_that_it_is_mounted_under() {
    let chi = "package main\nimport \"net/http\"\nfunc main() {\n\tr.Route(\"/jars\", func(r chi.Router) {\n\t\tr.Put(\"/{id}\", put)\n\t})\n}\n";
    assert_infers(
        &[("go.mod", "module x\n"), ("main.go", chi)],
        json!({"architecture/apiEndpoints/0/path": "/jars/{id}", "architecture/type": "backend"}),
    );
    let express = [
        ("package.json", r#"{"dependencies": {"express": "4"}}"#),
        (
            "app.js",
            "const usersRouter = require('./routes/users')\napp.use('/users', auth, usersRouter)\n",
        ),
        ("routes/users.js", "router.get('/', list)\n"),
    ];
    assert_infers(&express, json!({"architecture/apiEndpoints/0/path": "/users"}));
    let django = [
        ("requirements.txt", "Django\n"),
        ("site/urls.py", "urlpatterns = [path('polls/', include('polls.urls'))]\n"),
        ("polls/urls.py", "urlpatterns = [path('<int:id>/', views.one)]\n"),
    ];
    assert_infers(
        &django,
        json!({
            "architecture/apiEndpoints": [
                {"file": "polls/urls.py", "path": "/polls/<int:id>/", "methods": ["handler"]},
            ],
        }),
    );
}

#[test]
fn maven_and_gradle_projects_are_read() {
    let pom = "<project>
        <parent><artifactId>base</artifactId></parent>
        <artifactId>till</artifactId>
        <dependencies>
          <dependency>
            <groupId>org.springframework.boot</groupId>
            <artifactId>spring-boot-starter-web</artifactId>
          </dependency>
          <dependency>
            <groupId>org.junit.jupiter</groupId>
            <artifactId>junit-jupiter</artifactId>
            <scope>test</scope>
          </dependency>
        </dependencies>
      </project>";
    assert_infers(
        &[
            ("pom.xml", pom),
            ("src/main/java/shop/Till.java", "package shop;\npublic class Till {}\n"),
        ],
        json!({
            "project/name": "till",
            "stack/language": "Java",
            "stack/framework": "Spring Boot",
            "stack/testingFrameworks": ["JUnit"],
            "stack/commands/test": ["mvn test"],
        }),
    );
    let script = "dependencies {\n  implementation(\"io.ktor:ktor-server-core:3.0.0\")\n}\n";
    assert_infers(
        &[
            ("build.gradle.kts", script),
            ("gradlew", ""),
            ("src/main/kotlin/Till.kt", "class Till\n"),
        ],
        json!({
            "stack/language": "Kotlin",
            "stack/framework": "Ktor",
            "stack/commands/test": ["./gradlew test"],
        }),
    );
}

#[test]
fn dotnet_cmake_gem_and_composer_projects_are_read() {
    let project = "<Project Sdk=\"Microsoft.NET.Sdk.Web\"></Project>";
    assert_infers(
        &[("Till.csproj", project), ("Till.cs", "class Till {}\n")],
        json!({
            "project/name": "Till",
            "stack/language": "C#",
            "stack/framework": "ASP.NET Core",
            "stack/commands/test": ["dotnet test"],
        }),
    );
    assert_infers(
        &[
            ("CMakeLists.txt", "project(till CXX)\nadd_library(till till.cc)\n"),
            ("till.cc", "int open() { return 1; }\n"),
            ("include/till.hpp", "int open();\n"),
        ],
        json!({"project/name": "till", "stack/language": "C++", "architecture/type": "library"}),
    );
    assert_infers(
        &[
            ("Gemfile", "gem 'rails'\ngroup :test do\n  gem 'rspec'\nend\n"),
            ("app/till.rb", "class Till\nend\n"),
        ],
        json!({
            "stack/language": "Ruby",
            "stack/framework": "Rails",
            "stack/testingFrameworks": ["RSpec"],
        }),
    );
    let composer = r#"{"name": "shop/till", "require": {"laravel/framework": "^11"}, "require-dev": {"phpunit/phpunit": "^11"}}"#;
    assert_infers(
        &[("composer.json", composer), ("src/Till.php", "<?php\nclass Till {}\n")],
        json!({
            "stack/language": "PHP",
            "stack/framework": "Laravel",
            "stack/testingFrameworks": ["PHPUnit"],
        }),
    );
}

#[test]
fn a_pom_may_have_a_bom_a_doctype_namespaces_comments_and_entities() {
    let pom = r#"<?xml version="1.0" encoding="ISO-8859-1"?>
        <!DOCTYPE project [<!ENTITY owner "Ada">]>
        <project xmlns="http://maven.apache.org/POM/4.0.0">
          <!-- <artifactId>old</artifactId> -->
          <artifactId>till</artifactId>
          <description>Caf&#233; &amp; <!-- tea --> <![CDATA[R&D]]> by &owner;&nbsp;</description>
          <properties><money.version>2.1</money.version></properties>
          <dependencies>
            <dependency>
              <exclusions><exclusion><groupId>other</groupId></exclusion></exclusions>
              <groupId>shop</groupId>
              <artifactId>money</artifactId>
              <version>${money.version}</version>
            </dependency>
          </dependencies>
        </project>"#;
    assert_infers(
        &[("pom.xml", format!("\u{feff}{pom}").as_str()), ("Till.java", "class Till {}\n")],
        json!({
            "project/name": "till",
            "project/description": "Café & R&D by &owner;&nbsp;",
            "stack/dependencies": {"shop:money": "2.1"},
        }),
    );
}

#[test]
fn a_project_file_is_read_without_its_comments_and_conditional_properties() {
    let project = r#"<Project xmlns="http://schemas.microsoft.com/developer/msbuild/2003">
          <PropertyGroup>
            <TargetFramework Condition="'$(OS)' == 'Windows_NT'">net48</TargetFramework>
            <TargetFramework>net8.0</TargetFramework>
          </PropertyGroup>
          <ItemGroup>
            <!-- <PackageReference Include="Old" /> -->
            <PackageReference Include="Dapper" Version="2.1" />
            <PackageReference Include="Analyzers" Version="$(Latest)" PrivateAssets="all" />
          </ItemGroup>
        </Project>"#;
    assert_infers(
        &[("Till.csproj", project), ("Till.cs", "class Till {}\n")],
        json!({
            "stack/runtime": ".NET net8.0",
            "stack/dependencies": {"Dapper": "2.1"},
            "stack/devDependencies": {"Analyzers": "*"},
        }),
    );
}

#[test]
fn an_xml_manifest_that_does_not_parse_is_reported() {
    let repo = Repo::plain(&[("pom.xml", "<project><name>"), ("Till.java", "class Till {}\n")]);
    let output = repo.run(&["init"]);
    assert!(output.status.success());
    assert_has(&stderr(&output), &["pom.xml"]);
    assert_eq!(repo.context("stack")["language"], "Java");
}

#[test]
fn a_package_reference_is_read_however_it_is_written() {
    let project = r#"<Project Sdk="Microsoft.NET.Sdk"><ItemGroup>
        <PackageReference Version="2.1" Include="Dapper" />
        <PackageReference Condition="true" Include="Polly"><Version>8.0</Version></PackageReference>
        <PackageReference Include="Lint" Version="1"><PrivateAssets>all</PrivateAssets></PackageReference>
        <PackageReference Update="Other" Version="3" />
    </ItemGroup></Project>"#;
    let repo = Repo::with_context(&[("Shop.csproj", project), ("Cart.cs", "class Cart {}\n")]);
    let stack = repo.context("stack");
    assert_eq!(stack["dependencies"], json!({"Dapper": "2.1", "Polly": "8.0"}));
    assert_eq!(stack["devDependencies"], json!({"Lint": "1"}));
}

#[test]
fn a_mount_in_a_comment_gives_no_prefix() {
    let app = "// import items from './old'\nimport items from './routes'\nimport './old'\n\
        app.use('/items', items)\n// app.use('/v0', items)\n/* app.use('/v1', items) */\n";
    let repo = Repo::with_context(&[
        SHOP[0],
        ("src/app.js", app),
        ("src/old.js", "export default 1\n"),
        ("src/routes.js", "router.get('/all', list)\nexport default router\n"),
    ]);
    assert_eq!(column(&repo.context("architecture")["apiEndpoints"], "path"), ["/items/all"]);
}

#[test]
fn a_rust_summary_keeps_only_the_text_of_its_links() {
    let source = "//! Defines [`Command`] line [arguments][`Arg`].\npub struct Arg;\n";
    let repo = Repo::plain(&[("src/lib.rs", source)]);
    assert_has(&repo.ok(&["map", "src/lib.rs"]), &["Defines Command line arguments\n"]);
}
