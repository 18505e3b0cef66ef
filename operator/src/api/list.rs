//! Listing objects a page at a time.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Api, ApiError, ApiKind};

const PAGE_SIZE: &str = "500";

/// The objects of one kind, or some of them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Selection {
    pub kind: ApiKind,
    pub namespace: Option<String>,
    pub name: Option<String>,
    /// Whether its objects may have a megabyte each, so that following starts with a small page.
    pub has_large_objects: bool,
}

impl Selection {
    pub fn new(kind: &ApiKind, namespace: Option<&str>) -> Self {
        let namespace = namespace.filter(|_| kind.namespaced).map(str::to_owned);
        let has_large_objects = *kind == ApiKind::DEFINITION;
        Self { kind: kind.clone(), namespace, name: None, has_large_objects }
    }

    pub(super) fn path(&self, parameters: &[(&str, &str)]) -> String {
        let mut query = form_urlencoded::Serializer::new(String::new());
        query.extend_pairs(parameters);
        if let Some(name) = &self.name {
            query.append_pair("fieldSelector", &format!("metadata.name={name}"));
        }
        format!("{}?{}", self.kind.path(self.namespace.as_deref()), query.finish())
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct ListMeta {
    pub resource_version: String,
    r#continue: String,
}

impl ListMeta {
    pub fn next_page(&self) -> Option<String> {
        Some(self.r#continue.clone()).filter(|token| !token.is_empty())
    }
}

/// Part of a list.
#[derive(Debug)]
pub struct Page {
    /// Each object's JSON, for [`ApiKind::read`].
    pub items: Vec<Box<str>>,
    /// The token of the next page, unless this is the last.
    pub next: Option<String>,
    /// Where a watch that follows this list starts.
    pub version: String,
}

impl Api {
    /// The first page of `size` objects, or the one that `token` names.
    pub async fn page(
        &self,
        selection: &Selection,
        size: &str,
        token: Option<&str>,
    ) -> Result<Page, ApiError> {
        #[derive(Deserialize)]
        struct List {
            metadata: ListMeta,
            items: Option<Vec<Box<RawValue>>>,
        }
        let mut parameters = vec![("limit", size)];
        parameters.extend(token.map(|token| ("continue", token)));
        let list: List = serde_json::from_slice(&self.get(&selection.path(&parameters)).await?)?;
        Ok(Page {
            items: list.items.into_iter().flatten().map(Box::from).collect(),
            next: list.metadata.next_page(),
            version: list.metadata.resource_version,
        })
    }

    /// [`Api::page`] for a list that no watch follows. It rides out a few passing faults, and when
    /// the list's snapshot expires it goes on from the same object in a newer one.
    pub async fn page_patiently(
        &self,
        selection: &Selection,
        mut token: Option<String>,
    ) -> Result<Page, ApiError> {
        for _ in 0..3 {
            match self.page(selection, PAGE_SIZE, token.as_deref()).await {
                Err(ApiError { resume: resume @ Some(_), .. }) => token = resume,
                Err(error) if error.is_passing() => {
                    let pause = error.retry_after.unwrap_or(std::time::Duration::from_millis(250));
                    tokio::time::sleep(pause).await;
                }
                outcome => return outcome,
            }
        }
        self.page(selection, PAGE_SIZE, token.as_deref()).await
    }
}

#[cfg(test)]
mod tests {
    use axum::extract::RawQuery;
    use http::StatusCode;

    use super::*;

    #[tokio::test]
    async fn an_expired_list_goes_on_where_it_stopped() {
        let answer = |RawQuery(query): RawQuery| async move {
            match query.as_deref() {
                Some("limit=500&continue=old") => {
                    (StatusCode::GONE, r#"{"code": 410, "metadata": {"continue": "a+b"}}"#)
                }
                Some("limit=500&continue=a%2Bb") => {
                    (StatusCode::OK, r#"{"metadata": {"continue": ""}, "items": [{"n": 501}]}"#)
                }
                _ => (StatusCode::BAD_REQUEST, ""),
            }
        };
        let api = Api::scripted(axum::Router::new().fallback(answer));
        let all = Selection::new(&ApiKind::CONFIG_MAP, None);
        let page = api.page_patiently(&all, Some("old".into())).await.unwrap();
        assert_eq!((page.items, page.next), (vec![r#"{"n": 501}"#.into()], None));
    }
}
