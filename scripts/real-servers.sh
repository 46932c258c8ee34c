#!/usr/bin/env bash
# Collects ratings from three small open models under llama.cpp, and from one of them under
# transformers serve and, if it is installed, vLLM; and fits them. Run it again to resume.
#
#   scripts/real-servers.sh FOLDER [WORDS]      WORDS: how many of the example's words, 12 by default
#
# Needs Go, llama-server, Python with torch, transformers[serving] and gguf, and llama.cpp's
# convert_hf_to_gguf.py on the PATH.
set -euo pipefail
repo=$(cd "$(dirname "$0")/.." && pwd)
example=$repo/data/example/collected/study
mkdir -p "$1"
cd "$1"
go build -C "$repo" -o "$PWD/idio" .

mkdir -p study/models
for model in HuggingFaceTB/SmolLM2-135M-Instruct HuggingFaceTB/SmolLM2-360M-Instruct ibm-granite/granite-4.0-350m; do
  file=study/models/${model#*/}.gguf
  [ -f "$file" ] && continue
  weights=$(hf download --quiet "$model" --include '*.json' --include '*.safetensors' --include '*.jinja' --include '*.txt')
  python3 "$(command -v convert_hf_to_gguf.py)" "$weights" --outtype bf16 --outfile "$file.new" 2>>servers.log
  mv "$file.new" "$file"
done

head -n "${2:-12}" "$example/words.txt" >study/words.txt
cat "$example/study.toml" - >study/study.toml <<'END'

[[model]]
name = "SmolLM2-135M-transformers"
id = "HuggingFaceTB/SmolLM2-135M-Instruct"
serve = 'transformers serve "$MODEL" --host 127.0.0.1 --port "$PORT"'
END
if command -v vllm >/dev/null; then
  cat >>study/study.toml <<'END'

[[model]]
name = "SmolLM2-135M-vllm"
id = "HuggingFaceTB/SmolLM2-135M-Instruct"
serve = 'vllm serve "$MODEL" --host 127.0.0.1 --port "$PORT" --max-model-len 1024 --enforce-eager'
END
fi

./idio --batch elicit study --serve 2>>servers.log
./idio --batch status study
./idio --batch fit study
