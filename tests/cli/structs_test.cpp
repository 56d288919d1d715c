// Structs by field: by value, in buffers, and as NumPy's record arrays.
#include "helpers/program.hpp"

namespace cldyno {
namespace {

constexpr const char* body_types = R"(
#ifndef REAL
#define REAL float
#endif
typedef int Id;
typedef struct { short weight; REAL at[2]; } Corner;
struct Body {
  char tag;
  float3 position;
#ifdef WITH_AGE
  int age;
#endif
  Corner corners[2];
  struct { Id id, parent; } family;
  ulong seed;
};
)";

constexpr const char* body_lister = R"(
void list(struct Body b, __global float* out) {
  const float all[] = {b.tag, b.position.x, b.position.z, b.corners[0].weight, b.corners[1].weight,
                       b.corners[1].at[0], b.corners[1].at[1], b.family.parent, b.seed % 1000};
  for (int i = 0; i < 9; ++i) out[i] = all[i];
}
__kernel void by_value(struct Body b, __global float* out) { list(b, out); }
__kernel void last_of(__global struct Body* bodies, __global float* out) { list(bodies[1], out); }
)";

constexpr const char* particle_kernel = R"(
typedef struct { char kind; float x; int id; } Particle;
__kernel void move(__global const Particle* in, __global Particle* out) {
  const int i = get_global_id(0);
  __global Particle* p = out + (PLACE);
  p->kind = in[i].kind;
  p->x = X;
  p->id = ID;
  *(__global char*)((size_t)p + 1) = PADDING;
})";

class StructShell : public Shell {
 public:
  StructShell() {
    write("body.h", body_types);
    write("body.cl", std::string("#include \"body.h\"\n") + body_lister);
    write_particles("plain.cl", "i", "in[i].x / 3", "in[i].id + 1");
  }

  void write_particles(const std::string& name, const std::string& place, const std::string& x,
                       const std::string& id, int padding = 0) const {
    write(name, fmt::format("#define PLACE {}\n#define X {}\n#define ID {}\n#define PADDING {}{}",
                            place, x, id, padding, particle_kernel));
  }
};

TEST_CASE("a struct is given by field, nested and with arrays, by value and in a buffer") {
  const StructShell shell;
  const std::vector<double> expected{7, 1, 3, 4, 4, 0, 0.5, 9, 615};
  const std::string fields =
      "{tag=7,position=(1,2,3),corners.weight=n,corners[1].at[1]=1/2,family={parent=9},seed=";
  const std::string rest = " n=4 out=zeros:9 --global 1";
  for (const char* defines : {"", " -D WITH_AGE"})
    CHECK(
        shell.values_after(fmt::format("body.cl --entry by_value 'b={}18446744073709551615}}'{}{}",
                                       fields, rest, defines),
                           "out") == expected);
  CHECK(shell.values_after(
            fmt::format("body.cl --entry last_of 'bodies={}614+index}}:2'{}", fields, rest),
            "out") == expected);
  CHECK(shell.values_after(
            "body.cl --entry by_value 'b={7,{1,2,3},{{n},{n,{0,0.5}}},{0,9},615}'" + rest, "out") ==
        expected);
}

TEST_CASE("a record array is matched by name, whatever its order, padding and types") {
  const StructShell shell;
  // Each record has id as a big-endian short, two bytes of padding, and x. It has no kind.
  shell.write_typed_npy<std::uint32_t>("p.npy", "[('id', '>i2'), ('', '|V2'), ('x', '<f4')]", {2},
                                       {0x0500, 0x40400000, 0x0001, 0x41100000});
  const Ran ran = shell.run(
      "run plain.cl in=@p.npy --global in.count --save out=q.npy --device cpu --samples 1");
  check_has(ran.err, {"the file lacks kind"});
  check_has(ran.out,
            {"out.x has L2 norm 3.16227766 and values from 1 to 3", "values from 6 to 257"});
  check_has(shell.read("q.npy"), {"[('kind', '|i1'), ('x', '<f4'), ('id', '<i4')]", "(2,)"});
  const std::string again = "run plain.cl --global 2 --expect out=q.npy --device cpu in=";
  CHECK(shell.result(again + "@p.npy")["verification"][0]["compared"] == 6);
  shell.refuses(again + "'{x=(3+6*index),id=5}:2'", 1, {"out.id[1] is 6, expected 257"});
}

TEST_CASE("nested structs are saved as records, and load again") {
  const StructShell shell;
  const std::string rest = " out=zeros:9 --global 1 --entry last_of";
  const auto first = shell.values_after(
      "body.cl 'bodies={tag=1,position=random,corners.at=random,family.parent=index}:2' --save "
      "bodies=b.npy" +
          rest,
      "out");
  check_has(shell.read("b.npy"), {"('corners', [('weight', '<i2'), ('at', '<f4', (2,))], (2,))"});
  CHECK(first.at(6) != 0);
  CHECK(shell.values_after("body.cl bodies=@b.npy" + rest, "out") == first);
}

TEST_CASE("each field is compared in its own type, and padding is not") {
  const StructShell shell;
  const std::string run = "run k.cl --global 256 --reference plain.cl --device cpu ";
  shell.write_particles("k.cl", "i", "in[i].x * (1.0f / 3)", "in[i].id + 1", 55);
  CHECK(shell.result(run)["status"] == "ok");
  shell.write_particles("k.cl", "i", "in[i].x / 3", "in[i].id + (i != 9)");
  shell.refuses(run + "--type out=float", 1, {"out.id[9]"});
  // Random bytes make no negative floats, so this takes the probe.
  shell.write_particles("k.cl", "i", "fabs(in[i].x) / 3", "in[i].id + 1");
  shell.refuses(run, 1, {"out.x["});
  shell.write_particles("k.cl", "255 - i", "in[i].x / 3", "in[i].id + 1");
  shell.refuses(run, 1, {"--match out=unordered"});
  CHECK(shell.result(run + "--match out=unordered")["status"] == "ok");
  shell.write_particles("k.cl", "i", "in[255 - i].x / 3", "in[i].id + 1");
  CHECK(shell.result(run + "--match out=unordered", 1)["status"] == "wrong");
}

TEST_CASE("no member is taken for padding, however it is declared") {
  const Shell shell;
  shell.write("id.h", "int id;");
  for (const char* member :
       {"union { int id; float f; };", "COMMON", "INDIRECT", "\n#include \"id.h\"\n",
        "\n#ifdef HAS_ID\nint id;\n#endif\n", "int id ALIGN(4);"}) {
    shell.write("k.cl", fmt::format(R"(#define COMMON int id;
        #define INDIRECT COMMON
        #define ALIGN(n) __attribute__((aligned(n)))
        #define HAS_ID
        typedef struct ALIGN(16) {{ float4 place; {} float mass; }} P;
        #undef HAS_ID
        __kernel void bad(__global P* p) {{ p->mass = 1; p->id = 5; }}
        __kernel void good(__global P* p) {{ p->mass = 1; p->id = 6; }})",
                                    member));
    CHECK_MESSAGE(
        shell.run("run k.cl --entry bad p=zeros:1 --global 1 --reference k.cl:good --device cpu")
                .code == 1,
        std::string(member));
  }
}

TEST_CASE("a union's member, a vector's lane and a field's tolerance can be named") {
  const Shell shell;
  shell.write("k.cl", R"(typedef struct { union { float f; int i; }; float2 v; } S;
      __kernel void k(S s, __global float* out) { *out = s.f + s.v.y; })");
  CHECK(shell.values_after("k.cl 's={f=2,v.y=3}' --global 1", "out").at(0) == 5);

  const StructShell particles;
  particles.write_particles("k.cl", "i", "in[i].x / 3.001f", "in[i].id + 2");
  const std::string run =
      "run k.cl 'in={x=random,id=100000}:8' --global 8 --reference plain.cl --device cpu --rtol "
      "1e-3";
  particles.refuses(run, 1, {"out.id[0]"});
  CHECK(particles.result(run + " --atol out.id=1 --write-workload w.toml")["status"] == "ok");
  CHECK(particles.result("run w.toml --device cpu")["status"] == "ok");
  particles.write("other.cl",
                  replaced(particles.read("plain.cl"), "float x; int id;", "int id; float x;"));
  particles.refuses("run other.cl --global 8 --reference plain.cl --device cpu", 2,
                    {"declare the struct alike"});
}

TEST_CASE("fields survive a written workload, the build cache and a precompiled file") {
  StructShell shell;
  shell.cache_kib = 100000;
  const std::string given =
      " --entry last_of 'bodies={corners.weight=3+index.y}:2' out=zeros:9 --global 1";
  CHECK(shell.values_after("body.cl --write-workload w.toml" + given, "out").at(4) == 4);
  CHECK(shell.values_after("w.toml", "out").at(4) == 4);
  for (const std::string route : {"binary", "spirv", "spir"}) {
    if (route != "binary" && !shell.device_has(route)) continue;
    CAPTURE(route);
    REQUIRE(shell.run("compile body.cl --device cpu -o k.clb --emit " + route).code == 0);
    CHECK(shell.values_after("k.clb" + given, "out").at(4) == 4);
  }
}

TEST_CASE("a mistake with a struct names its cause and its remedy") {
  const StructShell shell;
  const std::string run = "run body.cl --entry by_value out=zeros:9 --global 1 --device cpu ";
  shell.refuses(run + "'b={postion=1}'", 2, {"no field 'postion'", "position"});
  shell.refuses(run + "'b={age=1}'", 2, {"no field 'age'"});
  shell.refuses(run + "'b={position=(1,2)}'", 2, {"takes 3 values"});
  shell.refuses(run + "'b={corners[2].weight=1}'", 2, {"outside corners"});
  shell.refuses(run + "'b={tag=300}'", 2, {"field tag", "does not fit"});
  shell.write_typed_npy<float>("p.npy", "[('y', '<f4')]", {1}, {1});
  shell.refuses("run plain.cl in=@p.npy --global 1 --device cpu", 2, {"has a field 'y'"});
  shell.refuses("run body.cl --entry by_value b=zeros out=@p.npy --global 1 --device cpu", 2,
                {"holds no structs"});
  shell.write("hidden.cl", R"(#define MEMBERS float a; float b;
      typedef struct { MEMBERS int c; } S;
      __kernel void k(__global S* s) { s->c = 1; })");
  shell.refuses("run hidden.cl 's={c=1}:1' --global 1 --device cpu", 2,
                {"fields of S are not known", ".raw"});
}

}  // namespace
}  // namespace cldyno
