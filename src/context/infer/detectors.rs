//! The tables of the frameworks and tools that lodemap recognizes.
//!
//! To add one, put a row in the table of its kind, and raise `VERSION` in `mod.rs`. A row is the
//! name to report and the *clues* that show that a project uses the tool. Any one clue is enough:
//!
//! ```text
//! ("Prisma", "npm:@prisma/client npm+prisma"),
//! ("Turborepo", "npm+turbo file:turbo.json"),
//! ```
//!
//! The first row matches if a package depends on `@prisma/client` at run time (`:`), or on `prisma`
//! in any way (`+`). The second also matches if there is a file named turbo.json. `clues.rs` lists
//! every kind of clue.
//!
//! Matches are reported in the order of the rows. Where only one is reported, the first wins.

use super::clues::Detectors;

/// The tables that together give `frameworks` in stack.json.
///
/// The first three also decide what kind of thing each package is, and for that only their
/// dependency clues count. A row whose first clue is of the project's main ecosystem is reported
/// before the others.
pub(super) const FRAMEWORK_TABLES: [&Detectors; 4] =
    [FRONT_END_FRAMEWORKS, SERVER_FRAMEWORKS, CLI_FRAMEWORKS, OTHER_FRAMEWORKS];

/// A framework that compiles the application is a development dependency by custom, so it has `+`.
pub(super) const FRONT_END_FRAMEWORKS: &Detectors = &[
    ("Next.js", "npm:next"),
    ("Nuxt", "npm+nuxt"),
    ("Remix", "npm:@remix-run/react"),
    ("RedwoodJS", "npm+@redwoodjs/core"),
    ("Blitz.js", "npm:blitz"),
    ("Gatsby", "npm:gatsby"),
    ("Astro", "npm+astro"),
    ("SvelteKit", "npm+@sveltejs/kit"),
    ("Angular", "npm:@angular/core"),
    ("React Native", "npm:react-native"),
    ("React", "npm:react"),
    ("Vue", "npm:vue"),
    ("Svelte", "npm:svelte npm+@sveltejs/kit npm+@sveltejs/vite-plugin-svelte"),
    ("Solid", "npm:solid-js"),
    ("Qwik", "npm+@builder.io/qwik"),
    ("Preact", "npm:preact"),
];

/// A package that depends on one of these is also searched for HTTP endpoints.
pub(super) const SERVER_FRAMEWORKS: &Detectors = &[
    ("NestJS", "npm:@nestjs/core"),
    ("Express", "npm:express"),
    ("Fastify", "npm:fastify"),
    ("Hono", "npm:hono"),
    ("Koa", "npm:koa"),
    ("Hapi", "npm:@hapi/hapi"),
    ("Apollo Server", "npm:@apollo/server npm:apollo-server*"),
    ("tRPC", "npm:@trpc/server"),
    ("Django", "py:django"),
    ("Flask", "py:flask"),
    ("FastAPI", "py:fastapi"),
    ("Starlette", "py:starlette"),
    ("Tornado", "py:tornado"),
    ("Pyramid", "py:pyramid"),
    ("Sanic", "py:sanic"),
    ("Falcon", "py:falcon"),
    ("Litestar", "py:litestar"),
    ("Actix Web", "rs:actix-web"),
    ("Axum", "rs:axum"),
    ("Rocket", "rs:rocket"),
    ("Warp", "rs:warp"),
    ("Tide", "rs:tide"),
    ("Gin", "go:github.com/gin-gonic/gin"),
    ("Echo", "go:github.com/labstack/echo*"),
    ("Fiber", "go:github.com/gofiber/fiber*"),
    ("Chi", "go:github.com/go-chi/chi*"),
    ("Gorilla Mux", "go:github.com/gorilla/mux"),
    ("Beego", "go:github.com/beego/beego* go:github.com/astaxie/beego"),
    ("gRPC", "go:google.golang.org/grpc rs:tonic"),
    ("Spring Boot", "jvm:org.springframework.boot:spring-boot-starter*"),
    ("Quarkus", "jvm:io.quarkus:*"),
    ("Ktor", "jvm:io.ktor:ktor-server*"),
    ("ASP.NET Core", "net:microsoft.aspnetcore.app"),
    ("Rails", "rb:rails"),
    ("Sinatra", "rb:sinatra"),
    ("Laravel", "php:laravel/framework"),
    ("Symfony", "php:symfony/framework-bundle"),
    ("Slim", "php:slim/slim"),
];

pub(super) const CLI_FRAMEWORKS: &Detectors = &[
    ("Ink", "npm:ink"),
    ("Commander", "npm:commander"),
    ("yargs", "npm:yargs"),
    ("Typer", "py:typer"),
    ("Click", "py:click"),
    ("Clap", "rs:clap"),
    ("StructOpt", "rs:structopt"),
    ("Cobra", "go:github.com/spf13/cobra"),
    ("urfave/cli", "go:github.com/urfave/cli*"),
    ("picocli", "jvm:info.picocli:picocli"),
    ("Thor", "rb:thor"),
];

const OTHER_FRAMEWORKS: &Detectors = &[
    ("Electron", "npm+electron"),
    ("Tauri", "rs:tauri"),
    ("egui", "rs:egui rs:eframe"),
    ("Iced", "rs:iced"),
    ("LangChain", "py:langchain*"),
    ("Hugging Face Transformers", "py:transformers"),
    ("PyTorch", "py:torch"),
    ("TensorFlow", "py:tensorflow"),
    ("scikit-learn", "py:scikit-learn"),
    ("pandas", "py:pandas"),
    ("NumPy", "py:numpy"),
    ("Tokio", "rs:tokio"),
    ("async-std", "rs:async-std"),
    ("Serde", "rs:serde"),
    ("Viper", "go:github.com/spf13/viper"),
    ("Jetpack Compose", "jvm:androidx.compose*"),
    ("Qt", "c:qt*"),
    ("Boost", "c:boost"),
];

pub(super) const BUILD_TOOLS: &Detectors = &[
    ("Vite", "npm+vite"),
    ("Webpack", "npm+webpack"),
    ("Turbopack", "text:package.json=--turbopack"),
    ("esbuild", "npm+esbuild"),
    ("tsup", "npm+tsup"),
    ("Rollup", "npm+rollup"),
    ("Parcel", "npm+parcel"),
    ("SWC", "npm+@swc/core"),
    ("Turborepo", "npm+turbo file:turbo.json"),
    ("Nx", "npm+nx file:nx.json"),
    ("Lerna", "npm+lerna file:lerna.json"),
    ("setuptools", "py+setuptools text:setup.py=setuptools"),
    ("wheel", "py+wheel"),
    ("Hatchling", "py+hatchling"),
    ("Flit", "py+flit-core"),
    ("PDM", "py+pdm-backend"),
    ("Cython", "py+cython"),
    ("Maturin", "py+maturin"),
    ("wasm-bindgen", "rs:wasm-bindgen"),
    ("napi-rs", "rs:napi"),
    ("GoReleaser", "file:.goreleaser.y*"),
    ("Maven", "file:pom.xml"),
    ("Gradle", "file:build.gradle* file:settings.gradle*"),
    ("MSBuild", "lang:net"),
    ("CMake", "file:CMakeLists.txt"),
    ("Meson", "file:meson.build"),
    ("Autotools", "file:configure.ac"),
    ("Bundler", "package:rb"),
    ("Composer", "package:php"),
];

pub(super) const TEST_TOOLS: &Detectors = &[
    ("Vitest", "npm+vitest"),
    ("Jest", "npm+jest"),
    ("Mocha", "npm+mocha"),
    ("Jasmine", "npm+jasmine npm+jasmine-core"),
    ("Karma", "npm+karma"),
    ("AVA", "npm+ava"),
    ("Playwright", "npm+@playwright/test py+pytest-playwright"),
    ("Cypress", "npm+cypress"),
    ("React Testing Library", "npm+@testing-library/react"),
    ("Vue Testing Library", "npm+@testing-library/vue"),
    ("Puppeteer", "npm+puppeteer"),
    ("Selenium", "npm+selenium-webdriver"),
    (
        "pytest",
        "py+pytest text:setup.py=pytest key:py/tool/pytest file:pytest.ini \
         text:setup.cfg=[tool:pytest] file:conftest.py file:tests/conftest.py",
    ),
    ("pytest-cov", "py+pytest-cov"),
    ("Hypothesis", "py+hypothesis"),
    ("tox", "py+tox file:tox.ini key:py/tool/tox"),
    ("nox", "py+nox file:noxfile.py"),
    ("coverage", "py+coverage"),
    ("cargo test (built-in)", "lang:rs"),
    ("Criterion (benchmarks)", "rs+criterion"),
    ("proptest", "rs+proptest"),
    ("quickcheck", "rs+quickcheck"),
    ("mockall", "rs+mockall"),
    ("rstest", "rs+rstest"),
    ("insta", "rs+insta"),
    ("go test (built-in)", "lang:go"),
    ("Testify", "go+github.com/stretchr/testify"),
    ("Ginkgo", "go+github.com/onsi/ginkgo*"),
    ("Gomega", "go+github.com/onsi/gomega"),
    (
        "JUnit",
        "jvm+junit:junit jvm+org.junit* jvm+org.springframework.boot:spring-boot-starter-test",
    ),
    ("Mockito", "jvm+org.mockito:*"),
    ("Kotest", "jvm+io.kotest:*"),
    ("xUnit", "net+xunit*"),
    ("NUnit", "net+nunit*"),
    ("MSTest", "net+mstest*"),
    ("GoogleTest", "c+gtest text:CMakeLists.txt=gtest"),
    ("Catch2", "c+catch2"),
    ("RSpec", "rb+rspec*"),
    ("Minitest", "rb+minitest"),
    ("test-unit", "rb+test-unit"),
    ("PHPUnit", "php+phpunit/phpunit"),
    ("Pest", "php+pestphp/pest"),
];

/// Only the first match is reported.
pub(super) const ORMS: &Detectors = &[
    ("Drizzle ORM", "npm+drizzle-orm"),
    ("Prisma", "npm:@prisma/client npm+prisma"),
    ("TypeORM", "npm:typeorm"),
    ("Sequelize", "npm:sequelize"),
    ("Mongoose", "npm:mongoose"),
    ("Kysely", "npm:kysely"),
    ("Knex.js", "npm:knex"),
    ("MikroORM", "npm:@mikro-orm/core"),
    ("SQLAlchemy", "py:sqlalchemy py:flask-sqlalchemy py:sqlmodel"),
    ("Tortoise ORM", "py:tortoise-orm"),
    ("Peewee", "py:peewee"),
    ("MongoEngine", "py:mongoengine"),
    ("Django ORM", "py:django"),
    ("Diesel", "rs:diesel"),
    ("SeaORM", "rs:sea-orm"),
    ("SQLx", "rs:sqlx"),
    ("GORM", "go:gorm.io/gorm"),
    ("Ent", "go:entgo.io/ent"),
    ("sqlc", "file:sqlc.*"),
    ("sqlx", "go:github.com/jmoiron/sqlx"),
    ("Hibernate", "jvm:org.hibernate* jvm:org.springframework.boot:spring-boot-starter-data-jpa"),
    ("Entity Framework Core", "net:microsoft.entityframeworkcore*"),
    ("Active Record", "rb:rails rb:activerecord"),
    ("Eloquent", "php:laravel/framework"),
    ("Doctrine", "php:doctrine/orm"),
];

pub(super) const DATABASES: &Detectors = &[
    ("Supabase", "npm:@supabase/supabase-js py:supabase"),
    ("Firebase", "npm:firebase npm:firebase-admin"),
    (
        "PostgreSQL",
        "text:prisma/schema.prisma=\"postgresql\" feature:sqlx/postgres feature:diesel/postgres \
         jvm:org.postgresql:postgresql net:npgsql* rb:pg npm:pg npm:postgres py:psycopg* \
         py:asyncpg rs:postgres rs:tokio-postgres go:github.com/lib/pq go:github.com/jackc/pgx* \
         go:gorm.io/driver/postgres",
    ),
    (
        "MySQL",
        "text:prisma/schema.prisma=\"mysql\" feature:sqlx/mysql feature:diesel/mysql \
         jvm:com.mysql:* rb:mysql2 npm:mysql npm:mysql2 py:pymysql py:mysqlclient \
         py:mysql-connector* rs:mysql rs:mysql-async go:github.com/go-sql-driver/mysql \
         go:gorm.io/driver/mysql",
    ),
    (
        "SQLite",
        "text:prisma/schema.prisma=\"sqlite\" feature:sqlx/sqlite feature:diesel/sqlite \
         rb:sqlite3 npm:sqlite3 npm:better-sqlite3 npm:@libsql/client py:aiosqlite rs:rusqlite \
         go:github.com/mattn/go-sqlite3 go:modernc.org/sqlite go:gorm.io/driver/sqlite",
    ),
    (
        "MongoDB",
        "npm:mongodb npm:mongoose py:pymongo py:motor py:mongoengine rs:mongodb \
         go:go.mongodb.org/mongo-driver*",
    ),
    (
        "Redis",
        "npm:redis npm:ioredis py:redis rs:redis go:github.com/redis/go-redis* \
         go:github.com/go-redis/redis*",
    ),
    ("PlanetScale", "npm:@planetscale/database"),
    ("Vercel Postgres", "npm:@vercel/postgres"),
    ("Neon", "npm:@neondatabase/serverless"),
    ("Upstash Redis", "npm:@upstash/redis"),
];

pub(super) const STYLING: &Detectors = &[
    ("Tailwind CSS", "npm+tailwindcss"),
    ("Styled Components", "npm:styled-components"),
    ("Emotion", "npm:@emotion/react npm:@emotion/styled"),
    ("Sass/SCSS", "npm+sass npm+node-sass"),
    ("Less", "npm+less"),
    ("PostCSS", "npm+postcss"),
    ("Styled JSX", "npm:styled-jsx"),
    ("Vanilla Extract", "npm+@vanilla-extract/css"),
    ("Stitches", "npm:@stitches/react"),
    ("Material-UI", "npm:@mui/material"),
    ("Chakra UI", "npm:@chakra-ui/react"),
    ("Mantine", "npm:@mantine/core"),
    ("Ant Design", "npm:antd"),
    ("Radix UI", "npm:@radix-ui/* npm:radix-ui"),
    ("Headless UI", "npm:@headlessui/*"),
    ("DaisyUI", "npm+daisyui"),
    ("shadcn/ui", "text:components.json=shadcn"),
];

pub(super) const STATE_MANAGEMENT: &Detectors = &[
    ("Redux", "npm:redux"),
    ("Redux Toolkit", "npm:@reduxjs/toolkit"),
    ("Zustand", "npm:zustand"),
    ("Jotai", "npm:jotai"),
    ("Recoil", "npm:recoil"),
    ("MobX", "npm:mobx"),
    ("Valtio", "npm:valtio"),
    ("XState", "npm:xstate"),
    ("Pinia", "npm:pinia"),
    ("TanStack Query", "npm:@tanstack/react-query npm:@tanstack/vue-query"),
    ("SWR", "npm:swr"),
];

/// Only the first match is reported. Docker is last, since a host says more than its container.
pub(super) const DEPLOYMENT: &Detectors = &[
    ("Vercel", "file:vercel.json"),
    ("Netlify", "file:netlify.toml"),
    ("Railway", "file:railway.json file:railway.toml"),
    ("Fly.io", "file:fly.toml"),
    ("Render", "file:render.yaml"),
    ("Heroku", "file:Procfile"),
    ("Shuttle", "file:Shuttle.toml rs:shuttle-runtime"),
    ("Cloudflare Workers", "file:wrangler.*"),
    ("AWS", "file:serverless.yml file:cdk.json file:samconfig.toml"),
    ("Docker", "file:Dockerfile file:docker-compose.y* file:compose.y*"),
];

pub(super) const CI_SERVICES: &Detectors = &[
    ("GitHub Actions", "file:.github/workflows/*"),
    ("GitLab CI", "file:.gitlab-ci.yml"),
    ("CircleCI", "file:.circleci/*"),
    ("Jenkins", "file:Jenkinsfile"),
    ("Travis CI", "file:.travis.yml"),
    ("Azure Pipelines", "file:azure-pipelines.yml"),
];

pub(super) const FORMATTERS: &Detectors = &[
    ("Prettier", "npm+prettier file:.prettierrc* file:prettier.config.*"),
    ("Biome", "npm+@biomejs/biome"),
    ("Black", "key:py/tool/black py+black text:.pre-commit-config.yaml=psf/black"),
    ("Ruff", "key:py/tool/ruff/format text:.pre-commit-config.yaml=ruff-format"),
    ("rustfmt", "file:rustfmt.toml file:.rustfmt.toml"),
    ("gofmt", "lang:go"),
    ("clang-format", "file:.clang-format"),
];

pub(super) const LINTERS: &Detectors = &[
    ("ESLint", "npm+eslint file:.eslintrc* file:eslint.config.*"),
    ("Biome", "npm+@biomejs/biome"),
    ("Ruff", "key:py/tool/ruff file:ruff.toml file:.ruff.toml py+ruff"),
    ("flake8", "file:.flake8 text:setup.cfg=[flake8] text:tox.ini=[flake8] py+flake8"),
    (
        "Clippy",
        "file:clippy.toml file:.clippy.toml key:rs/lints/clippy key:rs/workspace/lints/clippy",
    ),
    ("golangci-lint", "file:.golangci.*"),
    ("clang-tidy", "file:.clang-tidy"),
    ("RuboCop", "rb+rubocop* file:.rubocop.yml"),
    ("PHPStan", "php+phpstan/phpstan"),
];

/// The clues for mypy, which several tables share.
pub(super) const MYPY: &str =
    "key:py/tool/mypy file:mypy.ini file:.mypy.ini text:setup.cfg=[mypy] py+mypy";

/// The `conventions` of architecture.json, besides those that follow from formatters and linters.
pub(super) const CONVENTIONS: &Detectors = &[
    ("mypy type checking", MYPY),
    ("isort import sorting", "key:py/tool/isort file:.isort.cfg"),
    ("pytest configuration", "key:py/tool/pytest file:pytest.ini"),
    ("cargo fmt / cargo clippy", "lang:rs"),
    ("gofmt / go vet", "lang:go"),
    ("EditorConfig", "file:.editorconfig"),
    ("Git hooks (Husky)", "npm+husky file:.husky/*"),
    ("Git hooks (pre-commit)", "file:.pre-commit-config.yaml"),
];

/// REST has no row, because it is recognized by its endpoints.
pub(super) const API_STYLES: &Detectors = &[
    (
        "GraphQL",
        "npm:@apollo/server npm:apollo-server* npm:graphql-yoga npm:@nestjs/graphql \
         py:strawberry-graphql py:graphene* py:ariadne rs:async-graphql rs:juniper \
         go:github.com/99designs/gqlgen",
    ),
    ("tRPC", "npm:@trpc/server"),
    ("gRPC", "go:google.golang.org/grpc rs:tonic py:grpcio-tools"),
];

/// This table and the next give the rules of the same names in constraints.json.
pub(super) const MUST_USE: &Detectors = &[
    ("mypy for type checking", MYPY),
    ("Tailwind CSS for styling", "npm+tailwindcss"),
    ("Turborepo for monorepo tasks", "file:turbo.json"),
    ("Nx for monorepo tasks", "file:nx.json"),
];

pub(super) const PERFORMANCE: &Detectors = &[
    (
        "Watch the bundle size with the bundle analyser",
        "npm+@next/bundle-analyzer npm+webpack-bundle-analyzer",
    ),
    (
        "Keep to the Lighthouse budgets",
        "npm+@lhci/cli npm+lighthouse file:lighthouserc* file:.lighthouserc*",
    ),
    ("Track Web Vitals", "npm+web-vitals"),
];
