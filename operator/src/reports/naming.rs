//! Report names, as trivy-operator makes them.

/// The longest DNS label, and the longest label value.
const LABEL_LIMIT: usize = 63;

/// `<kind>-<name>`, or `<kind>-<hash>` where that would be no DNS label.
pub fn report_name(kind: &str, name: &str) -> String {
    name_with(b"-", kind, name)
}

/// The names of infra reports may have dots, as nodes' often do.
pub fn infra_report_name(kind: &str, name: &str) -> String {
    name_with(b"-.", kind, name)
}

fn name_with(marks: &[u8], kind: &str, name: &str) -> String {
    let kind = kind.to_ascii_lowercase();
    let plain = format!("{kind}-{name}");
    let is_dns =
        |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || marks.contains(&byte);
    if is_label_value(&plain) && plain.bytes().all(is_dns) {
        plain
    } else {
        format!("{kind}-{}", hash(name))
    }
}

/// FNV-1a of Go's dump of the string, in an alphabet that spells no words.
pub fn hash(text: &str) -> String {
    let bytes = "(string)".bytes().chain(text.bytes());
    let sum = bytes.fold(0x811c_9dc5_u32, |sum, b| (sum ^ u32::from(b)).wrapping_mul(0x0100_0193));
    sum.to_string()
        .bytes()
        .map(|digit| char::from(b"456789bcdf"[usize::from(digit - b'0')]))
        .collect()
}

pub fn is_label_key(key: &str) -> bool {
    let (prefix, name) = key.split_once('/').map_or((None, key), |it| (Some(it.0), it.1));
    let is_name = |text: &str| !text.is_empty() && is_label_value(text);
    let is_dns =
        |part: &str| is_name(part) && !part.contains(|c: char| c == '_' || c.is_uppercase());
    is_name(name) && prefix.is_none_or(|prefix| prefix.split('.').all(is_dns))
}

pub fn is_label_value(text: &str) -> bool {
    let ends = [text.bytes().next(), text.bytes().next_back()];
    text.len() <= LABEL_LIMIT
        && ends.iter().flatten().all(u8::is_ascii_alphanumeric)
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_trivy_operators() {
        assert_eq!(report_name("ReplicaSet", "web-5d4f"), "replicaset-web-5d4f");
        assert_eq!(
            report_name("ClusterRole", "system:controller:node-controller"),
            "clusterrole-6f69bb5b79"
        );
        assert_eq!(hash("aks-connect-34676365-vmss000000"), "647fddb8f4");
        assert_eq!(infra_report_name("Node", "ip-1.ec2.internal"), "node-ip-1.ec2.internal");
        for unfit in ["a.b", "Upper", &"x".repeat(60)] {
            assert_eq!(report_name("Pod", unfit), format!("pod-{}", hash(unfit)));
        }
    }
}
