//! Downloads that fail, against a stand-in for the server.

use crate::support::hub::{Answer, serve};
use crate::support::{Run, Scratch};

const BYTES: usize = 31_384_292;
const BLOBS: &str = "home/hub/models--facebook--esm2_t6_8M_UR50D/blobs";

type Fault = fn(usize) -> Answer;

fn run(scratch: &Scratch, variables: &str, command: &str) -> Run {
    scratch.write("one.fasta", ">one\nMKVTVNGDKYEIRPA\n");
    scratch.launch(
        &format!(
            "env -u HF_HUB_CACHE -u HF_ASSETS_CACHE -u HF_HUB_OFFLINE HF_HOME=home {variables}"
        ),
        command,
    )
}

#[test]
fn a_failed_download_says_why_and_leaves_nothing_that_passes_for_weights() {
    let cut = |start| Answer::Part { bytes: vec![7; 1000 - start], of: BYTES - start };
    let faults: [(Fault, &str); 4] = [
        (|_| Answer::Part { bytes: b"<html>".into(), of: 6 }, "something else"),
        (|_| Answer::Status(404), "404"),
        (cut, "Run `sheetgram download esm2-8m` to try again"),
        (|_| Answer::Part { bytes: vec![7; BYTES], of: BYTES }, "wrong checksum"),
    ];
    for (answer, message) in faults {
        let (scratch, server) = (Scratch::new(), serve(answer));
        let run = run(&scratch, &format!("HF_ENDPOINT={}", server.endpoint), "download esm2-8m");
        assert!(run.status == 1 && run.stderr.contains(message), "{}", run.stderr);
        let mut files =
            std::fs::read_dir(scratch.path(BLOBS)).unwrap().map(|file| file.unwrap().path());
        assert!(files.all(|file| file.extension().is_some_and(|ending| ending == "incomplete")));
        assert!(!scratch.path("home/assets").exists());
    }
}

#[test]
fn nothing_is_fetched_unasked_or_offline() {
    let (scratch, server) = (Scratch::new(), serve(|_| Answer::Status(404)));
    let endpoint = format!("HF_ENDPOINT={}", server.endpoint);
    run(&scratch, &endpoint, "predict one.fasta").ok();
    scratch.write("weights/model.safetensors", "no tensors");
    for (model, message) in [
        ("esm2-35m", "esm2-35m is not in home/hub, or is damaged; on a machine that is online"),
        ("esm2-3b", "none of builtin, esm2-8m"),
        ("weights", "weights/model.safetensors: it is cut short or damaged"),
    ] {
        let offline = if model == "esm2-35m" { "TRANSFORMERS_OFFLINE" } else { "HF_HUB_OFFLINE" };
        let run = run(
            &scratch,
            &format!("{endpoint} {offline}=1"),
            &format!("predict one.fasta --model {model}"),
        );
        assert!(run.status == 1 && run.stderr.contains(message), "{}", run.stderr);
    }
    assert!(server.starts.try_iter().count() == 0 && !scratch.path("home").exists());
}

#[test]
fn a_busy_server_is_asked_again_with_the_token() {
    for (status, count) in [(408, 6), (429, 6), (503, 6), (403, 1)] {
        let (scratch, server) = (Scratch::new(), serve(move |_| Answer::Status(status)));
        let variables =
            format!("HF_ENDPOINT={} HF_TOKEN=secret HUGGINGFACE_HUB_CACHE=old", server.endpoint);
        let run = run(&scratch, &variables, "download esm2-8m");
        assert!(run.status == 1 && run.stderr.contains(&status.to_string()), "{}", run.stderr);
        let has_token =
            |lines: &Vec<String>| lines.contains(&"authorization: bearer secret".into());
        assert_eq!(server.requests.try_iter().filter(has_token).count(), count);
        assert!(scratch.path("old").exists() && !scratch.path("home").exists());
    }
}

#[test]
fn the_proxy_of_the_scheme_comes_first() {
    let [server, proxy, socks] = [(); 3].map(|()| serve(|_| Answer::Status(404)));
    let variables = format!(
        "-u https_proxy -u no_proxy HF_ENDPOINT={} HTTPS_PROXY={} ALL_PROXY={}",
        server.endpoint.replace("http", "https"),
        proxy.endpoint,
        socks.endpoint.replace("http", "socks5")
    );
    Scratch::new().launch(&format!("env -u NO_PROXY {variables} HF_HOME=home"), "download esm2-8m");
    assert!(proxy.requests.try_recv().unwrap()[0].starts_with("connect 127.0.0.1"));
    assert_eq!(server.starts.try_iter().chain(socks.starts.try_iter()).count(), 0);
}
