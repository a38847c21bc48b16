//! The prefixes that routes get from elsewhere.

use crate::support::*;

#[track_caller]
fn assert_paths(files: &[(&str, &str)], expected: &[&str]) {
    let repo = Repo::with_context(files);
    let mut paths = column(&repo.context("architecture")["apiEndpoints"], "path");
    paths.sort();
    assert_eq!(paths, expected);
}

#[test]
fn chi_mounts_functions_methods_and_variables() {
    let main = r#"package main
func main() {
	r := chi.NewRouter()
	r.Get("/health", health)
	r.Route("/v1", func(r chi.Router) {
		r.Mount("/users", users.Routes())
		r.Mount("/todos", todos{}.Routes())
	})
	r.Mount("/admin", adminRouter())
	debug := chi.NewRouter()
	debug.Get("/vars", vars)
	r.Mount("/debug", debug)
}
func adminRouter() http.Handler {
	a := chi.NewRouter()
	a.Route("/jobs", addJobs)
	return a
}
func addJobs(j chi.Router) {
	j.Post("/run", run)
}
"#;
    assert_paths(
        &[
            ("go.mod", "module example.com/m\nrequire github.com/go-chi/chi/v5 v5.0.0\n"),
            ("main.go", main),
            (
                "todos.go",
                "package main\nfunc (t todos) Routes() chi.Router {\n\tr.Get(\"/\", t.List)\n}\n",
            ),
            (
                "users/http.go",
                "package users\nfunc Routes() chi.Router {\n\tr.Get(\"/{id}\", get)\n}\n",
            ),
        ],
        &["/admin/jobs/run", "/debug/vars", "/health", "/v1/todos", "/v1/users/{id}"],
    );
}

#[test]
fn actix_scopes_hold_routes_resources_services_and_configurations() {
    let main = r#"mod users;
#[get("/ping")]
async fn ping() {}
#[get("/")]
async fn home() {}
fn main() {
    App::new().service(home).service(
        web::scope("/api")
            .service(ping)
            .route("/time", web::get().to(time))
            .service(web::scope("/v1").configure(users::config)),
    );
}
"#;
    let users = r#"#[post("/login")]
async fn login() {}
pub fn config(cfg: &mut ServiceConfig) {
    cfg.service(web::scope("/users").service(login).service(web::resource("/{id}").route(web::get().to(one))));
}
"#;
    assert_paths(
        &[
            ("Cargo.toml", "[package]\nname = \"m\"\n[dependencies]\nactix-web = \"4\"\n"),
            ("src/main.rs", main),
            ("src/users.rs", users),
        ],
        &["/", "/api/ping", "/api/time", "/api/v1/users/login", "/api/v1/users/{id}"],
    );
}

#[test]
fn nest_has_a_global_prefix_with_exceptions() {
    assert_paths(
        &[
            ("package.json", r#"{"dependencies": {"@nestjs/core": "10"}}"#),
            (
                "src/main.ts",
                "const prefix = 'api'\napp.setGlobalPrefix(prefix, { exclude: ['health'] })\n",
            ),
            (
                "src/cats.ts",
                "@Controller({ path: 'cats' })\nexport class Cats {\n  @Get(':id')\n  one() {}\n}\n",
            ),
            (
                "src/health.ts",
                "@Controller('health')\nexport class Health {\n  @Get()\n  all() {}\n}\n",
            ),
        ],
        &["/api/cats/:id", "/health"],
    );
}
