{
  description = "Handshake dataflow graphs and kernels to checked ready/valid SystemVerilog";

  inputs.nixpkgs.url = "github:NixOS/nixpkgs/nixos-25.11";

  outputs =
    { self, nixpkgs }:
    let
      systems = [
        "x86_64-linux"
        "aarch64-linux"
      ];
      eachSystem = make: nixpkgs.lib.genAttrs systems (system: make nixpkgs.legacyPackages.${system});
      ours = pkgs: self.packages.${pkgs.stdenv.hostPlatform.system}.default;
      manifest = (builtins.fromTOML (builtins.readFile ./Cargo.toml)).package;

      runTools = pkgs: [
        pkgs.verilator
        pkgs.stdenv.cc
      ];
      testTools =
        pkgs:
        runTools pkgs
        ++ [
          pkgs.yosys
          pkgs.iverilog
          pkgs.graphviz
        ];
    in
    {
      packages = eachSystem (pkgs: {
        default = pkgs.rustPlatform.buildRustPackage {
          pname = manifest.name;
          inherit (manifest) version;
          src = self;
          cargoLock.lockFile = ./Cargo.lock;
          nativeBuildInputs = [
            pkgs.installShellFiles
            pkgs.makeWrapper
          ];
          doCheck = false;
          postInstall = ''
            installShellCompletion --cmd shakedown \
              --bash <($out/bin/shakedown completions bash) \
              --fish <($out/bin/shakedown completions fish) \
              --zsh <($out/bin/shakedown completions zsh)
            wrapProgram $out/bin/shakedown --suffix PATH : ${pkgs.lib.makeBinPath (runTools pkgs)}
          '';
          meta = {
            inherit (manifest) description;
            mainProgram = "shakedown";
          };
        };
      });

      devShells = eachSystem (pkgs: {
        default = pkgs.mkShell {
          inputsFrom = [ (ours pkgs) ];
          packages = testTools pkgs ++ [
            pkgs.clippy
            pkgs.rustfmt
          ];
        };
      });

      checks = eachSystem (pkgs: {
        examples = pkgs.runCommand "shakedown-examples" { } ''
          SHAKEDOWN_CACHE=$TMPDIR/cache ${pkgs.lib.getExe (ours pkgs)} check \
            ${./examples}/{gcd.mlir,series.mlir,kernels,shaders}
          touch $out
        '';
        unit-tests = (ours pkgs).overrideAttrs (previous: {
          doCheck = true;
          cargoTestFlags = [ "--lib" ];
          nativeBuildInputs = previous.nativeBuildInputs ++ testTools pkgs;
        });
      });
    };
}
